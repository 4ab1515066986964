#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "worker/hudi/commit_metadata.h"
#include "worker/hudi/file_view.h"
#include "worker/hudi/held_rows.h"
#include "worker/hudi/round.h"

namespace millrace::hudi {

// Turns one round's rows into staged base files. Nothing that it writes is visible before the Committer has
// published it, so a writer may be abandoned at any point, and a second one may repeat its work.
class TableWriter {
 public:
  explicit TableWriter(Round round);
  ~TableWriter();

  // Takes a keyed batch, from any thread.
  void Write(const std::shared_ptr<arrow::RecordBatch>& keyed);
  // Whether the round should stop reading.
  bool full() const { return holder_.full(); }
  // Ends the reading, and hands over the rows that are in no file yet.
  HeldRows TakeHeld() { return holder_.Finish(); }
  // Writes this worker's part of `held`. For an Upsert, that must be what all workers held.
  std::vector<StagedFile> Finish(HeldRows held);

 private:
  class FileSeries;
  struct Partition;
  struct Task;

  Partition& PartitionAt(const std::string& path);
  const std::vector<BaseFile>& LiveFiles(Partition& partition);
  const BaseFile* SmallFile(Partition& partition);
  // Whether the partition has an open file, which this gives it if it is busy enough.
  bool KeepsOpen(Partition& partition, int64_t new_bytes);
  void WriteAtOnce(const std::shared_ptr<arrow::RecordBatch>& keyed, std::span<const PartitionRows> partitions);
  std::vector<Task> PlanUpserts(Wave& wave);
  void PlanInserts(Partition& partition, std::vector<RowRef> inserts, int threads, std::vector<Task>& tasks);
  void Run(Task& task, const Wave& wave);

  const Round round_;
  const FileView view_;
  Holder holder_;
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Partition>> partitions_;
  std::atomic<int64_t> open_files_left_;
  std::vector<StagedFile> staged_;
};

}  // namespace millrace::hudi
