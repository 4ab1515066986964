// Bare loops over the libraries, with Millrace's settings and none of its work. Each prints its CPU seconds.
//
//   floors fetch BROKERS TOPIC...         reads the topics
//   floors copy BROKERS TARGET TOPIC...   also writes each record, unparsed, to TARGET
//   floors read FILE...                   reads Parquet files
//   floors write FILE...                  encodes base files again, from rows that are in memory
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>

#include <ctime>

#include "worker/hive/file_reader.h"
#include "worker/hudi/columns.h"
#include "worker/hudi/parquet_settings.h"
#include "worker/kafka/cluster.h"
#include "worker/kafka/producer.h"
#include "worker/kafka/range_reader.h"
#include "worker/runtime/allocator.h"
#include "worker/storage/arrow_status.h"

namespace millrace {
namespace {

using Words = std::span<const std::string>;

double CpuSeconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

template <typename Take>
void ForEachRecord(const kafka::Connection& connection, Words topics, const Take& take) {
  kafka::Cluster cluster(connection);
  std::vector<kafka::Range> ranges;
  for (const auto& [source, end] :
       cluster.StableEnds(kafka::PartitionsOf(cluster.Describe({topics.begin(), topics.end()})))) {
    ranges.push_back({source, 0, end});
  }
  kafka::RangeReader reader(connection);
  for (reader.Assign(ranges); !reader.done();) std::ranges::for_each(reader.Poll(), take);
}

void Copy(const kafka::Connection& connection, const std::string& target, Words topics) {
  const int64_t partitions = std::ssize(kafka::PartitionsOf(kafka::Cluster(connection).Describe({target})));
  kafka::Producer producer(connection);
  kafka::Producer::Topic* topic = producer.Open(target);
  ForEachRecord(connection, topics, [&](const kafka::Record& record) {
    producer.Send(topic, {.partition = static_cast<int32_t>(record.offset % partitions),
                          .value = record.value,
                          .timestamp_millis = record.timestamp_millis});
  });
  producer.Flush();
}

void Read(const std::string& path) {
  const hive::InputFile file = Unwrap(arrow::io::ReadableFile::Open(path));
  hive::ReadParquet({.file = file, .wanted = hive::NamesOf(hive::ParquetColumns(file))}, [](const hive::Batch&) {});
}

// Leaves out the columns that have one value, which cost Millrace next to nothing.
arrow::RecordBatchVector LoadBaseFile(const std::string& path) {
  const auto file =
      Unwrap(parquet::arrow::OpenFile(Unwrap(arrow::io::ReadableFile::Open(path)), arrow::default_memory_pool()));
  arrow::RecordBatchVector batches = Unwrap(Unwrap(file->GetRecordBatchReader())->ToRecordBatches());
  for (auto& batch : batches) {
    for (const char* name : {hudi::kCommitTimeColumn, hudi::kPartitionPathColumn, hudi::kFileNameColumn}) {
      batch = Unwrap(batch->RemoveColumn(batch->schema()->GetFieldIndex(name)));
    }
  }
  return batches;
}

double SecondsToWrite(const arrow::RecordBatchVector& batches) {
  const double start = CpuSeconds();
  arrow::MemoryPool* pool = arrow::default_memory_pool();
  const auto writer = Unwrap(
      parquet::arrow::FileWriter::Open(*batches[0]->schema(), pool, std::make_shared<arrow::io::MockOutputStream>(),
                                       hudi::ChooseParquetSettings(*batches[0], api::Compression::kZstd)));
  for (const auto& batch : batches) Check(writer->WriteRecordBatch(*batch));
  Check(writer->Close());
  return CpuSeconds() - start;
}

double Run(const std::string& loop, Words arguments) {
  const api::Kafka brokers{.bootstrap_servers = {arguments[0]}};
  const api::MemoryReferences none;
  if (loop == "fetch") {
    ForEachRecord({brokers, none}, arguments.subspan(1), [](const kafka::Record&) {});
  } else if (loop == "copy") {
    Copy({brokers, none}, arguments[1], arguments.subspan(2));
  } else if (loop == "read") {
    std::ranges::for_each(arguments, Read);
  } else {
    double seconds = 0;
    for (const std::string& path : arguments) seconds += SecondsToWrite(LoadBaseFile(path));
    return seconds;
  }
  return CpuSeconds();
}

}  // namespace
}  // namespace millrace

int main(int argc, char** argv) {
  millrace::runtime::UseOneAllocator();
  const std::vector<std::string> words(argv, argv + argc);
  fmt::print("{}\n", millrace::Run(words.at(1), std::span(words).subspan(2)));
}
