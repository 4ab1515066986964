#include "worker/hudi/base_file_writer.h"

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/util.h>
#include <arrow/chunked_array.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/writer.h>
#include <parquet/exception.h>

#include <atomic>

#include "core/error.h"
#include "core/random.h"
#include "core/retry.h"
#include "worker/hash/hudi.h"
#include "worker/hudi/base_file_reader.h"
#include "worker/hudi/columns.h"
#include "worker/hudi/parquet_settings.h"
#include "worker/storage/arrow_status.h"

namespace millrace::hudi {
namespace {

constexpr int kKeyIndex = 2;
// What an array takes beside its values, which adds up where a partition gets a few rows at a time.
constexpr int64_t kArrayOverheadBytes = 512;
// The footer's entry for each stays in memory. Only rows that compress to almost nothing get this far.
constexpr int64_t kMaxColumnChunks = 16'384;

// A UUID and a number, as Spark makes them. The number says which worker may top the group up.
std::string NewFileId(int worker) {
  const std::string hex = RandomId() + RandomId();
  return fmt::format("{}-{}-{}-{}-{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4), hex.substr(16, 4),
                     hex.substr(20), worker);
}

// The meta columns that a row keeps when it is copied, then the table's columns.
arrow::FieldVector KeptFields(const Keys& keys) {
  arrow::FieldVector fields = keys.table_schema()->fields();
  for (const char* name : {kRecordKeyColumn, kSequenceColumn, kCommitTimeColumn}) {
    fields.insert(fields.begin(), arrow::field(name, arrow::utf8()));
  }
  return fields;
}

std::shared_ptr<arrow::Array> Repeated(const std::string& text, int64_t rows) {
  return Unwrap(arrow::MakeArrayFromScalar(arrow::StringScalar(text), rows));
}

// Parquet takes a dictionary's indices as they are, and would otherwise hash the text again for each row.
std::shared_ptr<arrow::Array> Constant(const std::string& text, int64_t rows) {
  return std::make_shared<arrow::DictionaryArray>(arrow::dictionary(arrow::int8(), arrow::utf8()),
                                                  Unwrap(arrow::MakeArrayFromScalar(arrow::Int8Scalar(0), rows)),
                                                  Repeated(text, 1));
}

std::shared_ptr<arrow::Array> Numbered(const std::string& prefix, int64_t first, int64_t rows) {
  arrow::StringBuilder builder;
  Check(builder.Reserve(rows));
  Check(builder.ReserveData(rows * static_cast<int64_t>(prefix.size() + fmt::format_int(first + rows).size())));
  for (int64_t row = 0; row < rows; ++row) {
    const fmt::format_int number(first + row);
    builder.UnsafeAppend(prefix);
    builder.UnsafeExtendCurrent({number.data(), number.size()});
  }
  return Unwrap(builder.Finish());
}

// Parquet's writer reports some failures of its stream as a status, and throws others.
template <typename Call>
void CheckParquet(const Call& call) {
  try {
    Check(call());
  } catch (const parquet::ParquetStatusException& failure) {
    ThrowStatus(failure.status());
  }
}

}  // namespace

BaseFileWriter::BaseFileWriter(const Round& round, const std::string& partition, const std::string& file_id)
    : round_(round) {
  static std::atomic<uint32_t> files_begun = 0;
  const int64_t task = (files_begun++ % 1'000'000) * int64_t{round.workers} + round.worker;
  sequence_prefix_ = fmt::format("{}_{}_", round.instant, task);
  // No .parquet suffix: some readers take every such file below the table for data.
  file_ = {.staged_path = fmt::format("{}/{}.staged", round.folder, RandomId()),
           .partition = partition,
           .file_id = file_id,
           .name = fmt::format("{}_{}-0-{}_{}.parquet", file_id, round.worker, RandomNumber() % 1'000'000'000,
                               round.instant)};
  auto fields = KeptFields(round.keys);
  fields.insert(fields.begin() + kKeyIndex + 1,
                {arrow::field(kPartitionPathColumn, arrow::utf8()), arrow::field(kFileNameColumn, arrow::utf8())});
  schema_ = arrow::schema(fields);
}

BaseFileWriter::BaseFileWriter(const Round& round, const std::string& partition)
    : BaseFileWriter(round, partition, NewFileId(round.worker)) {}

BaseFileWriter::BaseFileWriter(const Round& round, const BaseFile& previous, std::span<const int64_t> dropped)
    : BaseFileWriter(round, previous.partition, previous.file_id) {
  file_.previous_instant = previous.instant;
  file_.deletes = static_cast<int64_t>(dropped.size());
  Copy(previous, dropped);
}

BaseFileWriter::~BaseFileWriter() = default;

int64_t BaseFileWriter::MemoryLimit(const Keys& keys) {
  return std::max<int64_t>(8 << 20, keys.table_schema()->num_fields() * int64_t{128 << 10});
}

void BaseFileWriter::Copy(const BaseFile& previous, std::span<const int64_t> dropped) {
  BaseFileReader reader(round_.store, previous, arrow::schema(KeptFields(round_.keys)));
  int64_t position = 0;
  std::vector<RowRef> kept;
  while (const auto batch = reader.Next()) {
    ThrowIfStopped(round_.stop);
    kept.clear();
    for (uint32_t row = 0; row < batch->num_rows(); ++row, ++position) {
      if (!dropped.empty() && dropped.front() == position) {
        dropped = dropped.subspan(1);
      } else {
        kept.push_back({0, row});
      }
    }
    if (kept.empty()) continue;
    Write((std::ssize(kept) == batch->num_rows() ? batch : Gather({&batch, 1}, kept))->columns());
  }
}

void BaseFileWriter::Insert(const arrow::RecordBatch& keyed) {
  WriteNew(keyed);
  file_.inserts += keyed.num_rows();
}

void BaseFileWriter::Update(const arrow::RecordBatch& keyed) {
  WriteNew(keyed);
  file_.updates += keyed.num_rows();
  file_.deletes -= keyed.num_rows();
}

void BaseFileWriter::WriteNew(const arrow::RecordBatch& keyed) {
  const int64_t rows = keyed.num_rows();
  const auto table_end = keyed.columns().begin() + round_.keys.table_schema()->num_fields();
  // Parquet takes no dictionary for a column that copied rows have begun.
  const auto instants =
      file_.previous_instant.empty() ? Constant(round_.instant, rows) : Repeated(round_.instant, rows);
  arrow::ArrayVector columns = {instants, Numbered(sequence_prefix_, file_.rows, rows), *table_end};
  columns.insert(columns.end(), keyed.columns().begin(), table_end);
  Write(std::move(columns));
}

void BaseFileWriter::Write(arrow::ArrayVector columns) {
  const int64_t rows = columns[0]->length();
  NoteKeys(*columns[kKeyIndex]);
  columns.insert(columns.begin() + kKeyIndex + 1, {Constant(file_.partition, rows), Constant(file_.name, rows)});
  waiting_.push_back(arrow::RecordBatch::Make(schema_, rows, std::move(columns)));
  waiting_bytes_ += BytesOf(*waiting_.back()) + schema_->num_fields() * kArrayOverheadBytes;
  file_.rows += rows;
  if (waiting_bytes_ >= MemoryLimit(round_.keys)) WriteRowGroup();
}

// Encoding a whole column at a time keeps its dictionary and page in the processor's cache.
void BaseFileWriter::WriteRowGroup() {
  if (!parquet_) {
    stream_ = round_.store.OpenOutput(file_.staged_path);
    const auto settings = ChooseParquetSettings(*waiting_.front(), round_.compression);
    parquet_ = Unwrap(parquet::arrow::FileWriter::Open(*schema_, arrow::default_memory_pool(), stream_, settings));
  }
  CheckParquet([&] { return parquet_->NewRowGroup(); });
  for (int column = 0; column < schema_->num_fields(); ++column) {
    arrow::ArrayVector chunks;
    for (const auto& batch : waiting_) chunks.push_back(batch->column(column));
    CheckParquet([&] { return parquet_->WriteColumnChunk(std::make_shared<arrow::ChunkedArray>(chunks)); });
  }
  column_chunks_ += schema_->num_fields();
  waiting_.clear();
  waiting_bytes_ = 0;
}

void BaseFileWriter::NoteKeys(const arrow::Array& keys) {
  const Layout& layout = round_.keys.layout();
  for (int64_t row = 0; row < keys.length(); ++row) {
    const std::string_view key = static_cast<const arrow::StringArray&>(keys).GetView(row);
    range_.Add(key);
    if (layout.upsert) hashes_.push_back(hash::Quick(key));
    if (layout.bloom_filters) bloom_.Add(key);
  }
}

bool BaseFileWriter::IsFull(int64_t bytes) const {
  return column_chunks_ >= kMaxColumnChunks || (stream_ && Unwrap(stream_->Tell()) >= bytes);
}

StagedFile BaseFileWriter::Finish() {
  // A group whose rows were all deleted still needs a newest version.
  if (file_.rows == 0) Write(Unwrap(arrow::RecordBatch::MakeEmpty(arrow::schema(KeptFields(round_.keys))))->columns());
  if (!waiting_.empty()) WriteRowGroup();
  const auto footer = std::make_shared<arrow::KeyValueMetadata>();
  if (!range_.is_empty) {
    footer->Append(kMinKeyFooter, range_.min);
    footer->Append(kMaxKeyFooter, range_.max);
  }
  if (round_.keys.layout().bloom_filters) {
    footer->Append("org.apache.hudi.bloomfilter", bloom_.Serialize());
    footer->Append("hoodie_bloom_filter_type_code", "DYNAMIC_V0");
  }
  CheckParquet([&] { return parquet_->AddKeyValueMetadata(footer); });
  CheckParquet([&] { return parquet_->Close(); });
  file_.bytes = Unwrap(stream_->Tell());
  Check(stream_->Close());
  if (round_.keys.layout().upsert) {
    hashes_.shrink_to_fit();
    round_.key_cache.Put(file_.file_id,
                         {file_.name, range_, std::make_shared<std::vector<uint64_t>>(std::move(hashes_))});
  }
  return file_;
}

}  // namespace millrace::hudi
