#include "worker/hudi/parquet_settings.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <parquet/properties.h>

#include <algorithm>

#include "worker/hash/hudi.h"
#include "worker/hudi/columns.h"

namespace millrace::hudi {
namespace {

constexpr int64_t kSampleRows = 1024;
constexpr int64_t kEncodeRows = 8192;
constexpr int64_t kPageBytes = 128 << 10;
constexpr int64_t kDictionaryBytes = 256 << 10;

parquet::Compression::type Codec(api::Compression compression) {
  if (compression == api::Compression::kSnappy) return parquet::Compression::SNAPPY;
  return compression == api::Compression::kGzip ? parquet::Compression::GZIP : parquet::Compression::ZSTD;
}

std::string_view BytesAt(const arrow::Array& column, int64_t row) {
  const int width = column.type()->byte_width();
  if (width <= 0) return static_cast<const arrow::BinaryArray&>(column).GetView(row);
  return {column.data()->GetValues<char>(1, (column.offset() + row) * width), static_cast<size_t>(width)};
}

// A dictionary only costs time and memory where nearly every value is new. Times soon are, even if the first rows
// share a few. Delta encodings would suit them, but Spark before 3.3 can't read those.
bool Repeats(const arrow::Array& column) {
  if (column.type_id() == arrow::Type::TIMESTAMP) return false;
  if (column.type_id() == arrow::Type::DICTIONARY) return true;
  if (column.type()->byte_width() <= 0 && !arrow::is_binary_like(column.type_id())) return true;
  std::vector<uint64_t> hashes;
  for (int64_t row = 0; row < std::min(column.length(), kSampleRows); ++row) {
    if (column.IsValid(row)) hashes.push_back(hash::Quick(BytesAt(column, row)));
  }
  std::ranges::sort(hashes);
  return std::ranges::unique(hashes).size() * 20 >= hashes.size();
}

}  // namespace

std::shared_ptr<parquet::WriterProperties> ChooseParquetSettings(const arrow::RecordBatch& first_rows,
                                                                 api::Compression compression) {
  parquet::WriterProperties::Builder settings;
  settings.compression(Codec(compression))
      ->data_pagesize(kPageBytes)
      ->write_batch_size(kEncodeRows)
      ->dictionary_pagesize_limit(kDictionaryBytes)
      ->disable_write_page_index()
      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None);
  settings.disable_statistics(kSequenceColumn)->disable_statistics(kRecordKeyColumn);
  for (int i = 0; i < first_rows.num_columns(); ++i) {
    // Such a column has one value for the whole file, and Hudi's readers know it from the file's path.
    if (first_rows.column(i)->type_id() == arrow::Type::DICTIONARY)
      settings.disable_statistics(first_rows.column_name(i));
    if (!Repeats(*first_rows.column(i))) settings.disable_dictionary(first_rows.column_name(i));
  }
  return settings.build();
}

}  // namespace millrace::hudi
