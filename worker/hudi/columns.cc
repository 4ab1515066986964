#include "worker/hudi/columns.h"

#include <arrow/array.h>
#include <arrow/array/builder_base.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/decimal.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "core/time_format.h"
#include "worker/storage/arrow_status.h"

namespace millrace::hudi {
namespace {

using arrow::Type;
using BufferPtr = std::shared_ptr<arrow::Buffer>;
using Sources = std::vector<const arrow::ArrayData*>;

BufferPtr GatherValidity(const Sources& sources, std::span<const RowRef> rows) {
  if (std::ranges::none_of(sources, [](const auto* source) { return source->GetNullCount() > 0; })) return nullptr;
  BufferPtr bits = Unwrap(arrow::AllocateEmptyBitmap(static_cast<int64_t>(rows.size())));
  uint8_t* out = bits->mutable_data();
  for (size_t i = 0; i < rows.size(); ++i) {
    out[i / 8] |= static_cast<int>(sources[rows[i].batch]->IsValid(rows[i].row)) << (i % 8);
  }
  return bits;
}

template <typename T>
std::vector<const T*> ValuesOf(const Sources& sources) {
  std::vector<const T*> values;
  values.reserve(sources.size());
  for (const auto* source : sources) values.push_back(source->GetValues<T>(1));
  return values;
}

template <size_t kWidth>
BufferPtr GatherFixed(const Sources& sources, std::span<const RowRef> rows) {
  using Value = std::array<char, kWidth>;
  const auto values = ValuesOf<Value>(sources);
  BufferPtr buffer = Unwrap(arrow::AllocateBuffer(static_cast<int64_t>(rows.size() * kWidth)));
  auto* out = buffer->mutable_data_as<Value>();
  for (const RowRef ref : rows) *out++ = values[ref.batch][ref.row];
  return buffer;
}

std::pair<BufferPtr, BufferPtr> GatherBinary(const Sources& sources, std::span<const RowRef> rows) {
  const auto starts = ValuesOf<int32_t>(sources);
  BufferPtr offsets = Unwrap(arrow::AllocateBuffer(static_cast<int64_t>((rows.size() + 1) * sizeof(int32_t))));
  auto* ends = offsets->mutable_data_as<int32_t>();
  ends[0] = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const int32_t* start = starts[rows[i].batch] + rows[i].row;
    ends[i + 1] = ends[i] + (start[1] - start[0]);
  }
  std::vector<std::string_view> texts;
  texts.reserve(sources.size());
  for (const auto* source : sources) texts.push_back(source->buffers[2] ? std::string_view(*source->buffers[2]) : "");
  // Copying a fixed size needs no call, so a short value is copied with whatever follows it.
  constexpr size_t kShort = 48;
  const BufferPtr bytes = Unwrap(arrow::AllocateBuffer(ends[rows.size()] + int64_t{kShort}));
  char* out = bytes->mutable_data_as<char>();
  for (size_t i = 0; i < rows.size(); ++i) {
    std::string_view rest = texts[rows[i].batch];
    rest.remove_prefix(starts[rows[i].batch][rows[i].row]);
    const size_t size = ends[i + 1] - ends[i];
    if (size <= kShort && rest.size() >= kShort) {
      std::memcpy(out + ends[i], rest.data(), kShort);
    } else {
      rest.copy(out + ends[i], size);
    }
  }
  return {offsets, arrow::SliceBuffer(bytes, 0, ends[rows.size()])};
}

std::shared_ptr<arrow::ArrayData> GatherAny(const Sources& sources, std::span<const RowRef> rows) {
  std::vector<arrow::ArraySpan> spans;
  spans.reserve(sources.size());
  for (const auto* source : sources) spans.emplace_back(*source);
  const auto builder = Unwrap(arrow::MakeBuilder(sources[0]->type));
  for (const RowRef ref : rows) Check(builder->AppendArraySlice(spans[ref.batch], ref.row, 1));
  return Unwrap(builder->Finish())->data();
}

std::shared_ptr<arrow::ArrayData> GatherColumn(const Sources& sources, std::span<const RowRef> rows) {
  const auto& type = sources[0]->type;
  arrow::BufferVector buffers(2);
  if (arrow::is_binary_like(type->id())) {
    const auto [offsets, bytes] = GatherBinary(sources, rows);
    buffers = {nullptr, offsets, bytes};
  } else if (type->byte_width() == 4) {
    buffers[1] = GatherFixed<4>(sources, rows);
  } else if (type->byte_width() == 8) {
    buffers[1] = GatherFixed<8>(sources, rows);
  } else if (type->byte_width() == 16) {
    buffers[1] = GatherFixed<16>(sources, rows);
  } else {
    return GatherAny(sources, rows);
  }
  buffers[0] = GatherValidity(sources, rows);
  return arrow::ArrayData::Make(type, static_cast<int64_t>(rows.size()), std::move(buffers));
}

// A record key of one string field is that field's own array.
std::optional<int> EarlierTwin(std::span<const std::shared_ptr<arrow::RecordBatch>> batches, int column) {
  if (batches[0]->column_name(column) != kRecordKeyColumn) return std::nullopt;
  for (int twin = 0; twin < column; ++twin) {
    const auto is_same = [&](const auto& batch) { return batch->column_data()[twin] == batch->column_data()[column]; };
    if (std::ranges::all_of(batches, is_same)) return twin;
  }
  return std::nullopt;
}

template <typename T>
T ValueAt(const arrow::Array& column, int64_t row) {
  return column.data()->GetValues<T>(1)[row];
}

std::string_view TextAt(const arrow::Array& column, int64_t row) {
  return static_cast<const arrow::BinaryArray&>(column).GetView(row);
}

arrow::Decimal128 DecimalAt(const arrow::Array& column, int64_t row) {
  return arrow::Decimal128(static_cast<const arrow::Decimal128Array&>(column).GetValue(row));
}

template <typename T>
int Compare(const T& left, const T& right) {
  return static_cast<int>(right < left) - static_cast<int>(left < right);
}

// As in Java, NaN is the highest.
int CompareFloats(double left, double right) {
  return std::isnan(left) || std::isnan(right) ? Compare(std::isnan(left), std::isnan(right)) : Compare(left, right);
}

}  // namespace

arrow::RecordBatchVector GatherEach(std::span<const std::shared_ptr<arrow::RecordBatch>> batches,
                                    std::span<const std::span<const RowRef>> groups) {
  const auto& schema = batches[0]->schema();
  std::vector<arrow::ArrayDataVector> columns(groups.size());
  Sources sources(batches.size());
  for (int column = 0; column < schema->num_fields(); ++column) {
    const auto twin = EarlierTwin(batches, column);
    for (size_t i = 0; i < batches.size(); ++i) sources[i] = batches[i]->column_data()[column].get();
    for (size_t i = 0; i < groups.size(); ++i) {
      columns[i].push_back(twin ? columns[i][*twin] : GatherColumn(sources, groups[i]));
    }
  }
  arrow::RecordBatchVector gathered;
  for (size_t i = 0; i < groups.size(); ++i) {
    gathered.push_back(arrow::RecordBatch::Make(schema, std::ssize(groups[i]), std::move(columns[i])));
  }
  return gathered;
}

int64_t BytesOf(const arrow::RecordBatch& batch) { return arrow::util::TotalBufferSize(batch); }

bool HasText(const arrow::DataType& type) {
  constexpr Type::type kTypes[] = {Type::STRING, Type::BOOL,      Type::INT32,     Type::INT64,
                                   Type::DATE32, Type::TIMESTAMP, Type::DECIMAL128};
  return std::ranges::count(kTypes, type.id()) > 0;
}

void AppendText(const arrow::Array& column, int64_t row, std::string& out) {
  static const TimeFormat iso;
  switch (column.type_id()) {
    case Type::STRING:
      out += TextAt(column, row);
      break;
    case Type::BOOL:
      out += static_cast<const arrow::BooleanArray&>(column).Value(row) ? "true" : "false";
      break;
    case Type::INT32:
      out += fmt::format_int(ValueAt<int32_t>(column, row)).c_str();
      break;
    case Type::DATE32:
      out += iso.FormatDate(ValueAt<int32_t>(column, row));
      break;
    case Type::DECIMAL128:
      out += static_cast<const arrow::Decimal128Array&>(column).FormatValue(row);
      break;
    default:
      out += fmt::format_int(ValueAt<int64_t>(column, row)).c_str();
  }
}

bool IsOrdered(const arrow::DataType& type) {
  return (HasText(type) && type.id() != Type::BOOL) || type.id() == Type::FLOAT || type.id() == Type::DOUBLE;
}

int CompareValues(const arrow::Array& left, int64_t left_row, const arrow::Array& right, int64_t right_row) {
  if (left.IsNull(left_row) || right.IsNull(right_row)) {
    return Compare(left.IsValid(left_row), right.IsValid(right_row));
  }
  switch (left.type_id()) {
    case Type::STRING:
      return TextAt(left, left_row).compare(TextAt(right, right_row));
    case Type::INT32:
    case Type::DATE32:
      return Compare(ValueAt<int32_t>(left, left_row), ValueAt<int32_t>(right, right_row));
    case Type::FLOAT:
      return CompareFloats(ValueAt<float>(left, left_row), ValueAt<float>(right, right_row));
    case Type::DOUBLE:
      return CompareFloats(ValueAt<double>(left, left_row), ValueAt<double>(right, right_row));
    case Type::DECIMAL128:
      return Compare(DecimalAt(left, left_row), DecimalAt(right, right_row));
    default:
      return Compare(ValueAt<int64_t>(left, left_row), ValueAt<int64_t>(right, right_row));
  }
}

bool JavaLess(std::string_view left, std::string_view right) {
  const auto [in_left, in_right] = std::ranges::mismatch(left, right);
  if (in_right == right.end()) return false;
  if (in_left == left.end()) return true;
  // U+E000 to U+FFFF, which begin with 0xEE or 0xEF, come after the surrogates that spell higher code points.
  const auto rank = [](unsigned char byte) { return byte == 0xEE || byte == 0xEF ? byte + 0x10 : byte; };
  return rank(*in_left) < rank(*in_right);
}

}  // namespace millrace::hudi
