#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <optional>
#include <span>

#include "worker/hudi/bloom_filter.h"
#include "worker/hudi/commit_metadata.h"
#include "worker/hudi/file_view.h"
#include "worker/hudi/round.h"

namespace parquet::arrow {
class FileWriter;
}

namespace millrace::hudi {

// Stages one version of one file group.
class BaseFileWriter {
 public:
  // Starts a new group.
  BaseFileWriter(const Round& round, const std::string& partition);
  // Starts with the rows of `previous`, less those at the ascending positions `dropped`.
  BaseFileWriter(const Round& round, const BaseFile& previous, std::span<const int64_t> dropped);
  ~BaseFileWriter();

  // What one writer may hold in memory before it ends a row group.
  static int64_t MemoryLimit(const Keys& keys);

  void Insert(const arrow::RecordBatch& keyed);
  // Writes the successors of dropped rows. A dropped row that gets none counts as deleted.
  void Update(const arrow::RecordBatch& keyed);
  // Whether the row groups ended so far have that many bytes, or are as many as one footer should list.
  bool IsFull(int64_t bytes) const;
  StagedFile Finish();

 private:
  BaseFileWriter(const Round& round, const std::string& partition, const std::string& file_id);

  void Copy(const BaseFile& previous, std::span<const int64_t> dropped);
  void WriteNew(const arrow::RecordBatch& keyed);
  // Takes the commit time, sequence number and record key, then the table's columns.
  void Write(arrow::ArrayVector columns);
  void WriteRowGroup();
  void NoteKeys(const arrow::Array& keys);

  const Round& round_;
  StagedFile file_;
  std::string sequence_prefix_;
  std::shared_ptr<arrow::Schema> schema_;
  arrow::RecordBatchVector waiting_;  // The next row group.
  int64_t waiting_bytes_ = 0;
  int64_t column_chunks_ = 0;
  std::shared_ptr<arrow::io::OutputStream> stream_;
  std::unique_ptr<parquet::arrow::FileWriter> parquet_;
  KeyRange range_;
  std::vector<uint64_t> hashes_;
  BloomFilter bloom_;
};

}  // namespace millrace::hudi
