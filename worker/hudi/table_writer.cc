#include "worker/hudi/table_writer.h"

#include <arrow/record_batch.h>

#include <algorithm>
#include <charconv>

#include "core/parallel.h"
#include "core/retry.h"
#include "worker/hudi/base_file_writer.h"
#include "worker/hudi/upsert_index.h"

namespace millrace::hudi {
namespace {

// Topping a file up rewrites it, so only small ones are worth it. An update rewrites its file whatever the size.
constexpr int64_t kSmallFileBytes = 8 << 20;
constexpr int64_t kTinyFileBytes = 1 << 20;
constexpr int64_t kUpsertFileBytes = 32 << 20;
constexpr int64_t kInsertFileBytes = 120 << 20;
// A partition with this much of one batch gets an open file, and its rows need not wait.
constexpr int64_t kBusyPartitionBytes = 128 << 10;
constexpr int64_t kChunkBytes = 1 << 20;
// A partition's new rows are shared between threads only where each gets a file of a decent size.
constexpr size_t kMinRowsPerThread = 200'000;

int GroupNumber(const std::string& file_id) {
  int number = 0;
  std::from_chars(file_id.data() + file_id.rfind('-') + 1, file_id.data() + file_id.size(), number);
  return number;
}

template <typename Write>
void ForEachChunk(const Wave& wave, std::span<const RowRef> rows, const Write& write) {
  while (!rows.empty()) {
    const arrow::RecordBatch& sample = *wave.batches[rows[0].batch];
    const size_t count = std::min<size_t>(rows.size(), kChunkBytes * sample.num_rows() / BytesOf(sample) + 1);
    write(*Gather(wave.batches, rows.first(count)));
    rows = rows.subspan(count);
  }
}

}  // namespace

// Files of one partition, each begun when the one before is full.
class TableWriter::FileSeries {
 public:
  FileSeries(const Round& round, std::string partition, const BaseFile* previous, std::span<const int64_t> dropped)
      : round_(round), partition_(std::move(partition)) {
    if (previous != nullptr) file_ = std::make_unique<BaseFileWriter>(round, *previous, dropped);
  }

  void Update(const arrow::RecordBatch& keyed) { file_->Update(keyed); }

  void Insert(const arrow::RecordBatch& keyed) {
    ThrowIfStopped(round_.stop);
    if (file_ && file_->IsFull(round_.keys.layout().upsert ? kUpsertFileBytes : kInsertFileBytes)) EndFile();
    if (!file_) file_ = std::make_unique<BaseFileWriter>(round_, partition_);
    file_->Insert(keyed);
  }

  std::vector<StagedFile> Finish() {
    EndFile();
    return std::move(staged_);
  }

 private:
  void EndFile() { staged_.push_back(std::exchange(file_, nullptr)->Finish()); }

  const Round& round_;
  const std::string partition_;
  std::unique_ptr<BaseFileWriter> file_;
  std::vector<StagedFile> staged_;
};

struct TableWriter::Partition {
  std::string path;
  std::mutex mutex;
  std::optional<std::vector<BaseFile>> live;
  bool is_new = false;
  std::unique_ptr<FileSeries> open;
};

// The work of one thread on one partition.
struct TableWriter::Task {
  Partition* partition = nullptr;
  const BaseFile* previous = nullptr;
  FileChange change;
  std::vector<RowRef> inserts;
};

TableWriter::TableWriter(Round round)
    : round_(std::move(round)),
      view_(round_.store, Timeline(round_.store)),
      holder_(round_),
      open_files_left_(round_.budget.open_file_bytes() / BaseFileWriter::MemoryLimit(round_.keys)) {}

TableWriter::~TableWriter() = default;

TableWriter::Partition& TableWriter::PartitionAt(const std::string& path) {
  const std::lock_guard lock(mutex_);
  auto& partition = partitions_[path];
  if (!partition) partition = std::make_unique<Partition>(path);
  return *partition;
}

const std::vector<BaseFile>& TableWriter::LiveFiles(Partition& partition) {
  if (!partition.live) {
    const auto listing = round_.store.List(partition.path);
    partition.is_new = !IsPartition(listing);
    partition.live = view_.LiveFiles(partition.path, listing);
  }
  return *partition.live;
}

// Inserting workers all write to every partition, so each keeps to its own groups. They share the limit too, or the
// rows that a round copies would grow with their number.
const BaseFile* TableWriter::SmallFile(Partition& partition) {
  const bool is_upsert = round_.keys.layout().upsert;
  const int64_t limit = is_upsert ? kSmallFileBytes : std::max(kSmallFileBytes / round_.workers, kTinyFileBytes);
  const BaseFile* smallest = nullptr;
  for (const BaseFile& file : LiveFiles(partition)) {
    const bool is_ours = is_upsert || GroupNumber(file.file_id) % round_.workers == round_.worker;
    if (is_ours && file.size < (smallest ? smallest->size : limit)) smallest = &file;
  }
  return smallest;
}

void TableWriter::Write(const std::shared_ptr<arrow::RecordBatch>& keyed) {
  auto partitions = round_.keys.Partition(*keyed);
  if (!round_.keys.layout().upsert) {
    const int64_t row_bytes = BytesOf(*keyed) / keyed->num_rows();
    const auto busy = std::ranges::partition(partitions, [&](const PartitionRows& rows) {
      return !KeepsOpen(PartitionAt(rows.path), row_bytes * std::ssize(rows.rows));
    });
    if (!busy.empty()) WriteAtOnce(keyed, busy);
    partitions.erase(busy.begin(), busy.end());
  }
  holder_.Hold(keyed, partitions);
}

bool TableWriter::KeepsOpen(Partition& partition, int64_t new_bytes) {
  const std::lock_guard lock(partition.mutex);
  if (!partition.open && new_bytes >= kBusyPartitionBytes && open_files_left_-- > 0) {
    partition.open =
        std::make_unique<FileSeries>(round_, partition.path, SmallFile(partition), std::span<const int64_t>());
  }
  return partition.open != nullptr;
}

void TableWriter::WriteAtOnce(const std::shared_ptr<arrow::RecordBatch>& keyed,
                              std::span<const PartitionRows> partitions) {
  std::vector<std::span<const RowRef>> groups;
  for (const PartitionRows& rows : partitions) groups.emplace_back(rows.rows);
  const bool is_whole = std::ssize(groups[0]) == keyed->num_rows();
  const arrow::RecordBatchVector batches = is_whole ? arrow::RecordBatchVector{keyed} : GatherEach({&keyed, 1}, groups);
  for (size_t i = 0; i < partitions.size(); ++i) {
    Partition& partition = PartitionAt(partitions[i].path);
    const std::lock_guard lock(partition.mutex);
    partition.open->Insert(*batches[i]);
  }
}

std::vector<StagedFile> TableWriter::Finish(HeldRows held) {
  // Files that get no more rows are ended first, to free their memory.
  std::vector<Task> tasks;
  for (const auto& [path, partition] : partitions_) {
    if (partition->open && !held.partition_bytes.contains(path)) tasks.push_back({.partition = partition.get()});
  }
  ParallelFor(tasks.size(), round_.threads, [&](size_t i) { Run(tasks[i], {}); });

  WaveLoader loader(round_, std::move(held));
  while (true) {
    Wave wave = loader.Next();
    if (wave.partitions.empty()) return std::move(staged_);
    tasks.clear();
    if (round_.keys.layout().upsert) {
      tasks = PlanUpserts(wave);
    } else {
      for (auto& [path, rows] : wave.partitions) {
        tasks.push_back({.partition = &PartitionAt(path), .inserts = std::move(rows)});
      }
    }
    ParallelFor(tasks.size(), round_.threads, [&](size_t i) { Run(tasks[i], wave); });
  }
}

std::vector<TableWriter::Task> TableWriter::PlanUpserts(Wave& wave) {
  std::vector<Partition*> partitions;
  partitions.reserve(wave.partitions.size());
  for (const auto& [path, rows] : wave.partitions) partitions.push_back(&PartitionAt(path));
  const int threads_each = std::max(1, round_.threads / static_cast<int>(partitions.size()));
  std::vector<std::vector<Task>> planned(partitions.size());
  ParallelFor(partitions.size(), round_.threads, [&](size_t p) {
    Partition& partition = *partitions[p];
    const std::vector<BaseFile>& files = LiveFiles(partition);
    UpsertIndex index(round_, wave.batches, std::exchange(wave.partitions.at(partition.path), {}));
    std::vector<Task>& tasks = planned[p];
    tasks.resize(files.size());
    ParallelFor(files.size(), threads_each,
                [&](size_t f) { tasks[f] = {&partition, &files[f], index.Match(files[f])}; });
    std::erase_if(tasks, [](const Task& task) { return task.change.dropped.empty(); });
    PlanInserts(partition, index.Inserts(), threads_each, tasks);
  });
  std::vector<Task> tasks;
  for (auto& some : planned) std::ranges::move(some, std::back_inserter(tasks));
  return tasks;
}

void TableWriter::PlanInserts(Partition& partition, std::vector<RowRef> inserts, int threads,
                              std::vector<Task>& tasks) {
  if (inserts.empty()) return;
  // A small file that is rewritten anyway takes them at no extra cost.
  auto target = std::ranges::find_if(tasks, [](const Task& task) { return task.previous->size < kSmallFileBytes; });
  if (target == tasks.end()) target = tasks.insert(tasks.end(), {&partition, SmallFile(partition)});
  const size_t first = target - tasks.begin();
  for (size_t shares = std::min<size_t>(threads, inserts.size() / kMinRowsPerThread); shares > 1; --shares) {
    const size_t kept = inserts.size() - inserts.size() / shares;
    tasks.push_back(
        {.partition = &partition, .inserts = {inserts.begin() + static_cast<int64_t>(kept), inserts.end()}});
    inserts.resize(kept);
  }
  tasks[first].inserts = std::move(inserts);
}

void TableWriter::Run(Task& task, const Wave& wave) {
  Partition& partition = *task.partition;
  const bool is_insert = !round_.keys.layout().upsert;
  const auto series = partition.open ? std::move(partition.open)
                                     : std::make_unique<FileSeries>(round_, partition.path,
                                                                    is_insert ? SmallFile(partition) : task.previous,
                                                                    task.change.dropped);
  ForEachChunk(wave, task.change.updates, [&](const arrow::RecordBatch& rows) { series->Update(rows); });
  ForEachChunk(wave, task.inserts, [&](const arrow::RecordBatch& rows) { series->Insert(rows); });
  for (StagedFile& file : series->Finish()) {
    file.starts_partition = partition.is_new;
    const std::lock_guard lock(mutex_);
    staged_.push_back(std::move(file));
  }
}

}  // namespace millrace::hudi
