#pragma once

#include <map>
#include <string>
#include <vector>

#include "worker/export/state.h"

namespace millrace::exporting {

struct Part {
  std::string fingerprint;  // Survives an attach.
  int64_t rows = 0;
  int64_t first_block = 0;
  int64_t last_block = 0;
  bool active = true;
  bool pristine = true;  // Neither merged nor mutated.
};

// One partition of the target.
struct Observation {
  std::vector<Part> parts;
  int64_t time = 0;
  int64_t seconds_remembered = 0;  // A part that was active within this time is still listed.
};

struct Collection {
  int64_t rows = 0;
  std::map<std::string, std::vector<std::string>> fingerprints;  // By partition.
};

// What publishing needs of one shard's server. No call sends a statement that changes something twice.
class Shard {
 public:
  virtual ~Shard() = default;

  virtual bool replicated() const = 0;
  // Waits until the target has what its other replicas have.
  virtual void CatchUp() = 0;
  virtual bool TargetHasRows() = 0;
  // One for each partition, in order.
  virtual std::vector<Observation> Observe(const std::vector<std::string>& partitions) = 0;

  // Creates `table` with the parts of the staged tables, which stay as they are.
  virtual Collection Collect(const std::string& table, const std::vector<std::string>& staged) = 0;
  // After it returns, no Attach or Replace from that table is running, and none can start.
  virtual void Fence(const std::string& table) = 0;
  virtual void Attach(const std::string& table, const std::string& partition) = 0;
  virtual void Replace(const std::string& table, const std::string& partition) = 0;
};

}  // namespace millrace::exporting
