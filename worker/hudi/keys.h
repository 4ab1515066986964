#pragma once

#include <arrow/type_fwd.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/time_format.h"
#include "worker/hudi/columns.h"
#include "worker/hudi/layout.h"
#include "worker/kafka/record.h"

namespace millrace::hudi {

// Where a row came from. Of two rows that tie, the one with the higher `order` wins.
struct Origin {
  const kafka::TopicPartition* source = nullptr;
  int64_t offset = 0;
  int64_t order = 0;
};

// One row that is about to be accepted.
class RowView {
 public:
  virtual ~RowView() = default;
  virtual bool IsNull(int column) const = 0;
  virtual std::string_view Text(int column) const = 0;
};

// The rows of one batch that belong in one partition.
struct PartitionRows {
  std::string path;
  std::vector<RowRef> rows;  // Their batch is 0.
};

// Makes record keys and partition paths as Hudi's own generators do. Safe to share between threads.
//
// A keyed batch has the table's columns, then each row's record key, then its order.
class Keys {
 public:
  // `message_schema` has the columns that messages fill. Throws kInvalid if it does not suit the layout.
  Keys(Layout layout, const std::shared_ptr<arrow::Schema>& message_schema);

  const Layout& layout() const { return layout_; }
  // The message's columns, then those that time partitions add.
  const std::shared_ptr<arrow::Schema>& table_schema() const { return table_schema_; }
  const std::shared_ptr<arrow::Schema>& keyed_schema() const { return keyed_schema_; }

  // Why the row can have no key or no partition, if so.
  std::optional<std::string> Refusal(const RowView& row) const;
  // Takes rows that Refusal passed.
  std::shared_ptr<arrow::RecordBatch> AddKeys(const arrow::RecordBatch& messages,
                                              std::span<const Origin> origins) const;
  std::vector<PartitionRows> Partition(const arrow::RecordBatch& keyed) const;

 private:
  struct Column {
    std::string name;
    int index = 0;
    bool is_text = false;
  };
  struct Level {
    Column source;
    Column in_path;  // The added column, or else the source.
    std::optional<TimeFormat> format;
    TimeFormat source_format;
  };

  void AddLevel(const PartitionPart& part, const arrow::Schema& message_schema);
  std::optional<std::string> KeyRefusal(const RowView& row) const;
  std::optional<std::string> PathRefusal(const RowView& row) const;
  std::shared_ptr<arrow::Array> RecordKeys(const arrow::RecordBatch& messages, std::span<const Origin> origins) const;
  static std::shared_ptr<arrow::Array> FormatTimes(const Level& level, const arrow::Array& times);
  void AppendFolder(const Level& level, std::string_view value, std::string& path) const;

  Layout layout_;
  std::shared_ptr<arrow::Schema> table_schema_;
  std::shared_ptr<arrow::Schema> keyed_schema_;
  std::vector<Column> key_;
  std::vector<Level> levels_;
};

// The table's schema less the columns that time partitions add.
std::shared_ptr<arrow::Schema> MessageSchema(const Layout& layout, std::shared_ptr<arrow::Schema> table_schema);

}  // namespace millrace::hudi
