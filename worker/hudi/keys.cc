#include "worker/hudi/keys.h"

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <unordered_map>

#include "core/error.h"
#include "core/suggest.h"
#include "worker/hudi/columns.h"
#include "worker/storage/arrow_status.h"

namespace millrace::hudi {
namespace {

using arrow::Type;

constexpr std::string_view kNullKey = "__null__";
constexpr std::string_view kEmptyKey = "__empty__";
constexpr std::string_view kDefaultPartition = "__HIVE_DEFAULT_PARTITION__";
constexpr size_t kMaxFolderBytes = 255;
// Hudi's stand-in for a missing time.
constexpr int64_t kNullTimeMicros = 1000;

template <typename... Args>
[[noreturn]] void Refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(ErrorKind::kInvalid, "InvalidSchema", message, std::forward<Args>(args)...);
}

int FindColumn(const arrow::Schema& schema, const std::string& name, std::string_view role,
               bool (*suits)(const arrow::DataType&)) {
  const int index = schema.GetFieldIndex(name);
  if (index < 0) {
    const std::string closest = ClosestName(name, schema.field_names());
    Refuse("spec.sink.hudi.{} names {}, which is not a top-level column of the schema{}", role, name,
           closest.empty() ? "" : "; did you mean " + closest + "?");
  }
  const auto& type = *schema.field(index)->type();
  if (!suits(type)) Refuse("sink.hudi.{} can't use {}, whose type is {}", role, name, type.ToString());
  return index;
}

bool NeedsEncoding(unsigned char c) {
  return c < 0x20 || c == 0x7f || std::string_view("\"#%'*/:=?\\{[]^").find(static_cast<char>(c)) != std::string::npos;
}

bool IsReservedFolder(std::string_view name) { return name == "." || name == ".." || name.starts_with(".hoodie"); }

template <typename AppendRow>
std::shared_ptr<arrow::Array> BuildTexts(int64_t rows, const AppendRow& append_row) {
  arrow::StringBuilder builder;
  Check(builder.Reserve(rows));
  std::string text;
  for (int64_t row = 0; row < rows; ++row) {
    append_row(row, text);
    Check(builder.Append(text));
  }
  return Unwrap(builder.Finish());
}

}  // namespace

Keys::Keys(Layout layout, const std::shared_ptr<arrow::Schema>& message_schema)
    : layout_(std::move(layout)), table_schema_(message_schema) {
  for (const auto& field : message_schema->fields()) {
    if (field->name() == kDeletedColumn) {
      if (field->type()->id() != Type::BOOL) Refuse("{} must be a boolean", kDeletedColumn);
    } else if (field->name().starts_with("_hoodie_")) {
      Refuse("the column name {} is reserved for Hudi", field->name());
    }
  }
  for (const std::string& name : layout_.record_key) {
    const int index = FindColumn(*message_schema, name, "recordKey", HasText);
    key_.push_back({name, index, message_schema->field(index)->type()->id() == Type::STRING});
  }
  if (layout_.upsert && !layout_.ordering_field.empty()) {
    FindColumn(*message_schema, layout_.ordering_field, "orderingField", IsOrdered);
  }
  for (const PartitionPart& part : layout_.partition_by) AddLevel(part, *message_schema);
  auto fields = table_schema_->fields();
  fields.push_back(arrow::field(kRecordKeyColumn, arrow::utf8()));
  fields.push_back(arrow::field("_hoodie_order", arrow::int64()));
  keyed_schema_ = arrow::schema(fields);
}

void Keys::AddLevel(const PartitionPart& part, const arrow::Schema& message_schema) {
  const int index = FindColumn(message_schema, part.field, "partitionBy", HasText);
  const Type::type type = message_schema.field(index)->type()->id();
  const Column source{part.field, index, type == Type::STRING};
  Level& level = levels_.emplace_back(source, source, std::nullopt, TimeFormat());
  if (part.time_format.empty()) {
    if (type == Type::TIMESTAMP) Refuse("sink.hudi.partitionBy needs a timeFormat for the timestamp {}", part.field);
    return;
  }
  if (layout_.time_zone.empty() && type != Type::DATE32) Refuse("partitioning {} by time needs timeZone", part.field);
  level.format.emplace(part.time_format, OptionalTimeZone(layout_.time_zone));
  if (type != Type::TIMESTAMP && type != Type::DATE32) {
    level.source_format = TimeFormat(part.source_time_format, OptionalTimeZone(layout_.source_time_zone));
    if (!source.is_text && !(type == Type::INT64 && level.source_format.is_epoch())) {
      Refuse(
          "to partition by the time in {}, make it a timestamp, a date, a string, or a long with a sourceTimeFormat "
          "such as epochMillis",
          part.field);
    }
  }
  if (part.added_column.empty()) return;
  if (message_schema.GetFieldIndex(part.added_column) >= 0) {
    Refuse("the column name {} is taken by the partitions of {}", part.added_column, part.field);
  }
  level.in_path = {part.added_column, table_schema_->num_fields(), true};
  table_schema_ = Unwrap(table_schema_->AddField(level.in_path.index, arrow::field(part.added_column, arrow::utf8())));
}

std::optional<std::string> Keys::Refusal(const RowView& row) const {
  auto refusal = KeyRefusal(row);
  return refusal ? refusal : PathRefusal(row);
}

std::optional<std::string> Keys::KeyRefusal(const RowView& row) const {
  bool has_value = key_.empty();
  for (size_t i = 0; i < key_.size(); ++i) {
    if (row.IsNull(key_[i].index)) continue;
    const std::string_view text = key_[i].is_text ? row.Text(key_[i].index) : "a number";
    has_value |= !text.empty();
    if (!layout_.named_key) continue;
    // Hudi joins the fields with no escaping, so these would give two different rows one key.
    const bool holds_separator = i + 1 < key_.size() && text.find(',') != std::string_view::npos &&
                                 text.find("," + key_[i + 1].name + ":") != std::string_view::npos;
    if (holds_separator || text == kNullKey || text == kEmptyKey) {
      return fmt::format("{}: Hudi could not tell this record key from another", key_[i].name);
    }
  }
  if (has_value) return std::nullopt;
  return fmt::format("{}: the record key is null or empty", key_[0].name);
}

std::optional<std::string> Keys::PathRefusal(const RowView& row) const {
  int64_t extra_depth = 0;
  bool is_whole = true;
  for (const Level& level : levels_) {
    const Column& source = level.source;
    const bool is_missing = row.IsNull(source.index) || (source.is_text && row.Text(source.index).empty());
    is_whole &= !is_missing && !level.format;
    if (is_missing || !source.is_text) continue;
    const std::string_view text = row.Text(source.index);
    if (level.format) {
      const TimeError error = level.source_format.Parse(text).error;
      if (error == TimeError::kNone || error == TimeError::kTooPrecise) continue;
      return fmt::format("{}: the value {}", source.name, level.source_format.Explain(error));
    }
    if (layout_.url_encoded && source.name.size() + 1 + 3 * text.size() <= kMaxFolderBytes) continue;
    std::string folder;
    AppendFolder(level, text, folder);
    for (size_t begin = 0, end = 0; begin <= folder.size(); begin = end + 1) {
      end = std::min(folder.find('/', begin), folder.size());
      const std::string_view name = std::string_view(folder).substr(begin, end - begin);
      if (name.empty() || name.size() > kMaxFolderBytes || IsReservedFolder(name) ||
          std::ranges::any_of(name, [&](unsigned char c) { return c < 0x20 || (c == ':' && !layout_.allows_colon); })) {
        return fmt::format(
            "{}: the value can't name a partition's folder (at most {} bytes, not . or .., no colon on HDFS)",
            source.name, kMaxFolderBytes);
      }
      extra_depth += begin > 0 ? 1 : 0;
    }
  }
  // Readers never look for a partition inside another.
  const int64_t depth = static_cast<int64_t>(levels_.size()) + extra_depth;
  if (depth == layout_.partition_depth || (extra_depth == 0 && !is_whole)) return std::nullopt;
  return fmt::format("the partition path would be {} folders deep, but this table's are {}", depth,
                     layout_.partition_depth);
}

std::shared_ptr<arrow::RecordBatch> Keys::AddKeys(const arrow::RecordBatch& messages,
                                                  std::span<const Origin> origins) const {
  arrow::ArrayVector columns = messages.columns();
  for (const Level& level : levels_) {
    if (level.in_path.index != level.source.index) columns.push_back(FormatTimes(level, *columns[level.source.index]));
  }
  columns.push_back(RecordKeys(messages, origins));
  arrow::Int64Builder order;
  Check(order.Reserve(messages.num_rows()));
  for (const Origin& origin : origins) order.UnsafeAppend(origin.order);
  columns.push_back(Unwrap(order.Finish()));
  return arrow::RecordBatch::Make(keyed_schema_, messages.num_rows(), std::move(columns));
}

std::shared_ptr<arrow::Array> Keys::RecordKeys(const arrow::RecordBatch& messages,
                                               std::span<const Origin> origins) const {
  const arrow::ArrayVector& columns = messages.columns();
  if (key_.size() == 1 && key_[0].is_text && !layout_.named_key) return columns[key_[0].index];
  return BuildTexts(messages.num_rows(), [&](int64_t row, std::string& key) {
    key.clear();
    if (key_.empty()) {
      const Origin& origin = origins[row];
      key.append(origin.source->topic).append(1, ':').append(fmt::format_int(origin.source->partition).c_str());
      key.append(1, ':').append(fmt::format_int(origin.offset).c_str());
    }
    for (const Column& field : key_) {
      if (!key.empty()) key += ',';
      if (layout_.named_key) key.append(field.name).append(1, ':');
      const size_t before = key.size();
      const arrow::Array& column = *columns[field.index];
      if (column.IsValid(row)) AppendText(column, row, key);
      if (key.size() == before) key += column.IsNull(row) ? kNullKey : kEmptyKey;
    }
  });
}

std::shared_ptr<arrow::Array> Keys::FormatTimes(const Level& level, const arrow::Array& times) {
  const Type::type type = times.type_id();
  std::optional<int64_t> previous;
  std::string source;
  return BuildTexts(times.length(), [&](int64_t row, std::string& text) {
    if (type == Type::DATE32) {
      text = level.format->FormatDate(times.IsNull(row) ? 0 : static_cast<const arrow::Date32Array&>(times).Value(row));
      return;
    }
    int64_t micros = kNullTimeMicros;
    if (times.IsValid(row) && type == Type::TIMESTAMP) {
      const bool is_millis = static_cast<const arrow::TimestampType&>(*times.type()).unit() == arrow::TimeUnit::MILLI;
      micros = static_cast<const arrow::TimestampArray&>(times).Value(row) * (is_millis ? 1000 : 1);
    } else if (times.IsValid(row)) {
      source.clear();
      AppendText(times, row, source);
      if (!source.empty()) micros = level.source_format.Parse(source).value;
    }
    if (std::exchange(previous, micros) == micros) return;
    text.clear();
    level.format->AppendTo(text, micros);
  });
}

void Keys::AppendFolder(const Level& level, std::string_view value, std::string& path) const {
  if (layout_.hive_style) path.append(level.in_path.name).append(1, '=');
  if (value.empty() || !layout_.url_encoded) {
    path += value.empty() ? kDefaultPartition : value;
    return;
  }
  const bool is_reserved = !layout_.hive_style && IsReservedFolder(value);
  for (const char c : value) {
    if (NeedsEncoding(c) || (is_reserved && c == '.')) {
      path += fmt::format("%{:02X}", static_cast<int>(c));
    } else {
      path += c;
    }
  }
}

std::vector<PartitionRows> Keys::Partition(const arrow::RecordBatch& keyed) const {
  arrow::ArrayVector columns;
  for (const Level& level : levels_) {
    const auto& column = keyed.column(level.in_path.index);
    const bool is_raw_time = level.format && level.in_path.index == level.source.index;
    columns.push_back(is_raw_time ? FormatTimes(level, *column) : column);
  }
  // Rows are grouped by their raw values, so that a path is encoded once. 0xFF occurs in no UTF-8 text.
  constexpr char kEnd = '\xff';
  std::vector<PartitionRows> partitions;
  std::unordered_map<std::string, size_t> by_values;
  std::string values;
  for (uint32_t row = 0; row < keyed.num_rows(); ++row) {
    values.clear();
    for (const auto& column : columns) {
      if (column->IsValid(row)) AppendText(*column, row, values);
      values += kEnd;
    }
    const auto [found, is_new] = by_values.try_emplace(values, partitions.size());
    if (is_new) {
      std::string& path = partitions.emplace_back().path;
      std::string_view rest = values;
      for (const Level& level : levels_) {
        if (!path.empty()) path += '/';
        AppendFolder(level, rest.substr(0, rest.find(kEnd)), path);
        rest.remove_prefix(rest.find(kEnd) + 1);
      }
    }
    partitions[found->second].rows.push_back({0, row});
  }
  return partitions;
}

std::shared_ptr<arrow::Schema> MessageSchema(const Layout& layout, std::shared_ptr<arrow::Schema> table_schema) {
  for (const PartitionPart& part : layout.partition_by) {
    const int index = table_schema->GetFieldIndex(part.added_column);
    if (index >= 0) table_schema = Unwrap(table_schema->RemoveField(index));
  }
  return table_schema;
}

}  // namespace millrace::hudi
