#pragma once

#include <arrow/type_fwd.h>

#include <atomic>
#include <span>
#include <vector>

#include "worker/hudi/columns.h"
#include "worker/hudi/file_view.h"
#include "worker/hudi/round.h"

namespace millrace::hudi {

// What a round does to one stored file.
struct FileChange {
  std::vector<int64_t> dropped;  // The positions of rows that are replaced or deleted.
  std::vector<RowRef> updates;
};

// One partition's incoming rows by key, with the winner of each key's rows.
class UpsertIndex {
 public:
  UpsertIndex(const Round& round, const arrow::RecordBatchVector& batches, std::span<const RowRef> rows);

  // Finds the file's rows that lose to incoming ones. Several threads may each match a file at once.
  FileChange Match(const BaseFile& file);
  // The winners whose keys no matched file holds.
  std::vector<RowRef> Inserts() const;

 private:
  struct Columns {
    const arrow::StringArray* key;
    const arrow::Int64Array* order;
    const arrow::Array* ordering;
    const arrow::BooleanArray* deleted;
  };
  // The part of the hash that is kept here settles nearly every miss without a look at the row.
  struct Slot {
    uint32_t tag = 0;
    uint32_t winner = kNone;
  };
  static constexpr uint32_t kNone = UINT32_MAX;

  // The slot of the first winner with this hash that satisfies `is_match`, or else the free one where it would go.
  template <typename IsMatch>
  Slot& Probe(uint64_t hash, const IsMatch& is_match);
  Slot& Find(std::string_view key, uint64_t hash);
  // The table is larger than the processor's cache, so a slot is asked for well before it is needed.
  void Prefetch(std::span<const uint64_t> hashes, size_t current) const;
  bool MayHave(uint64_t hash) const;
  bool MayHoldAny(const FileKeys& stored);
  bool Beats(RowRef left, RowRef right) const;
  bool IsDelete(RowRef row) const;
  std::string_view KeyOf(RowRef row) const;

  const Round& round_;
  std::vector<Columns> columns_;
  std::vector<Slot> slots_;
  // A Bloom filter that is small enough for the cache, and turns most stored keys away before the slots.
  std::vector<uint64_t> filter_;
  std::vector<RowRef> winners_;
  std::vector<std::atomic<bool>> is_stored_;
  KeyRange range_;
};

}  // namespace millrace::hudi
