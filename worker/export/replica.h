#pragma once

#include <memory>
#include <set>

#include "worker/clickhouse/table.h"
#include "worker/export/names.h"
#include "worker/export/shard.h"

namespace millrace::exporting {

// The target and the staging tables on one server.
class Replica : public Shard {
 public:
  Replica(std::unique_ptr<clickhouse::Server> server, const Names& names, const std::string& target);

  clickhouse::Server& server() const { return *server_; }
  const clickhouse::Table& table() const { return table_; }

  void CreateStaging(const std::string& table);
  void Drop(const std::string& table);
  // Drops the staging tables of this export's plans that have ended.
  void DropEnded(const State& state);
  // How many of the target's rows in those partitions fail an SQL condition.
  int64_t CountOutside(const std::set<std::string>& partitions, const std::string& condition);

  bool replicated() const override { return table_.replicated(); }
  void CatchUp() override;
  bool TargetHasRows() override;
  std::vector<Observation> Observe(const std::vector<std::string>& partitions) override;
  Collection Collect(const std::string& table, const std::vector<std::string>& staged) override;
  void Fence(const std::string& table) override;
  void Attach(const std::string& table, const std::string& partition) override;
  void Replace(const std::string& table, const std::string& partition) override;

 private:
  using Partitions = std::map<std::string, std::vector<Part>>;

  Partitions PartsOf(const std::string& table, const std::string& condition);
  bool HasPartHashes();
  bool NeedsMerge(const std::vector<Part>& parts);

  std::unique_ptr<clickhouse::Server> server_;
  const Names& names_;
  std::string target_;
  clickhouse::Table table_;
  std::optional<bool> has_part_hashes_;
};

}  // namespace millrace::exporting
