#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <span>
#include <string>

// Operations on Arrow columns, by row.
namespace millrace::hudi {

inline constexpr const char* kCommitTimeColumn = "_hoodie_commit_time";
inline constexpr const char* kSequenceColumn = "_hoodie_commit_seqno";
inline constexpr const char* kRecordKeyColumn = "_hoodie_record_key";
inline constexpr const char* kPartitionPathColumn = "_hoodie_partition_path";
inline constexpr const char* kFileNameColumn = "_hoodie_file_name";
inline constexpr const char* kDeletedColumn = "_hoodie_is_deleted";

// A row of one of several batches.
struct RowRef {
  uint32_t batch = 0;
  uint32_t row = 0;
};

// Copies each group's rows, in that order, into a batch of its own. Unlike Arrow's Take, it never joins the batches
// first, and it serves all the groups from a column while that is in the processor's cache.
arrow::RecordBatchVector GatherEach(std::span<const std::shared_ptr<arrow::RecordBatch>> batches,
                                    std::span<const std::span<const RowRef>> groups);

inline std::shared_ptr<arrow::RecordBatch> Gather(std::span<const std::shared_ptr<arrow::RecordBatch>> batches,
                                                  std::span<const RowRef> rows) {
  return GatherEach(batches, {&rows, 1}).front();
}

int64_t BytesOf(const arrow::RecordBatch& batch);

// Whether Hudi's text for the type's values is one that AppendText can write.
bool HasText(const arrow::DataType& type);
// Appends a value that is not null, as it appears in Hudi's keys and paths.
void AppendText(const arrow::Array& column, int64_t row, std::string& out);

bool IsOrdered(const arrow::DataType& type);
// Below, at or above zero, for two values of one ordered type. Null is the lowest.
int CompareValues(const arrow::Array& left, int64_t left_row, const arrow::Array& right, int64_t right_row);

// Java's order of strings, which is by UTF-16 unit.
bool JavaLess(std::string_view left, std::string_view right);

}  // namespace millrace::hudi
