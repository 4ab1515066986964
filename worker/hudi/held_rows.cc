#include "worker/hudi/held_rows.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/util/compression.h>

#include <algorithm>

#include "core/error.h"
#include "core/parallel.h"
#include "core/random.h"
#include "worker/hash/hudi.h"
#include "worker/storage/arrow_status.h"

namespace millrace::hudi {
namespace {

// Smaller pieces would cost more in overhead than they save in rows read twice.
constexpr size_t kMinPieceRows = 1024;
constexpr int kOwnerShift = 48;

int OwnerOf(uint64_t rank) { return static_cast<int>(rank >> kOwnerShift); }

// An Insert needs no exchange: each worker writes the rows that it read.
uint64_t RankOf(const Round& round, const std::string& partition) {
  const uint64_t hash = hash::Quick(partition);
  const uint64_t owner = round.keys.layout().upsert ? hash % round.workers : round.worker;
  return owner << kOwnerShift | hash >> (64 - kOwnerShift);
}

}  // namespace

void HeldRows::Add(const HeldRows& other) {
  pieces.insert(pieces.end(), other.pieces.begin(), other.pieces.end());
  for (const auto& [partition, bytes] : other.partition_bytes) partition_bytes[partition] += bytes;
  file_bytes.insert(other.file_bytes.begin(), other.file_bytes.end());
}

Holder::Holder(const Round& round)
    : round_(round),
      is_exchanged_(round.keys.layout().upsert && round.workers > 1),
      spill_path_(fmt::format("{}/{}.rows", round.folder, RandomId())) {}

Holder::~Holder() = default;

void Holder::Hold(const std::shared_ptr<arrow::RecordBatch>& keyed, const std::vector<PartitionRows>& partitions) {
  std::multimap<uint64_t, const PartitionRows*> by_rank;
  for (const PartitionRows& partition : partitions) by_rank.emplace(RankOf(round_, partition.path), &partition);
  std::vector<Piece> pieces;
  std::vector<std::vector<RowRef>> rows;
  for (const auto& [rank, partition] : by_rank) {
    if (pieces.empty() || rows.back().size() >= kMinPieceRows || OwnerOf(pieces.back().last_rank) != OwnerOf(rank)) {
      pieces.push_back({.first_rank = rank});
      rows.emplace_back();
    }
    pieces.back().last_rank = rank;
    rows.back().insert(rows.back().end(), partition->rows.begin(), partition->rows.end());
  }
  arrow::RecordBatchVector batches =
      GatherEach({&keyed, 1}, std::vector<std::span<const RowRef>>(rows.begin(), rows.end()));
  for (size_t i = 0; i < pieces.size(); ++i) {
    pieces[i].rows = std::move(batches[i]);
    Keep(std::move(pieces[i]));
  }

  // A row in a wave also needs its place in the index.
  constexpr int64_t kIndexBytes = 40;
  const int64_t row_bytes = BytesOf(*keyed) / keyed->num_rows() + kIndexBytes;
  const int64_t limit = round_.budget.merge_bytes() / (is_exchanged_ ? round_.workers : 1);
  const std::lock_guard lock(mutex_);
  for (const PartitionRows& partition : partitions) {
    int64_t& bytes = held_.partition_bytes[partition.path];
    bytes += row_bytes * std::ssize(partition.rows);
    if (bytes >= limit) full_ = true;
  }
}

void Holder::Keep(Piece piece) {
  std::shared_ptr<arrow::Buffer> message;
  bytes_kept_ += BytesOf(*piece.rows);
  if (is_exchanged_ || bytes_kept_ > round_.budget.held_bytes()) {
    auto options = arrow::ipc::IpcWriteOptions::Defaults();
    options.codec = Unwrap(arrow::util::Codec::Create(arrow::Compression::LZ4_FRAME));
    options.use_threads = false;
    const auto stream = Unwrap(arrow::io::BufferOutputStream::Create(BytesOf(*piece.rows) / 2));
    Check(arrow::ipc::SerializeRecordBatch(*piece.rows, options, stream.get()));
    message = Unwrap(stream->Finish());
    piece.rows = nullptr;
  }
  const std::lock_guard lock(mutex_);
  if (message) {
    if (!spill_) spill_ = round_.store.OpenOutput(spill_path_);
    Check(spill_->Write(message));
    piece.file = spill_path_;
    piece.length = message->size();
    piece.offset = std::exchange(held_.file_bytes[spill_path_], held_.file_bytes[spill_path_] + piece.length);
  }
  held_.pieces.push_back(std::move(piece));
}

HeldRows Holder::Finish() {
  if (spill_) Check(spill_->Close());
  return std::move(held_);
}

WaveLoader::WaveLoader(const Round& round, HeldRows held) : round_(round), held_(std::move(held)) {
  for (const auto& [partition, bytes] : held_.partition_bytes) {
    const uint64_t rank = RankOf(round, partition);
    if (OwnerOf(rank) == round.worker) waiting_.emplace(rank, partition);
  }
}

Wave WaveLoader::Next() {
  Wave wave;
  if (waiting_.empty()) return wave;
  const uint64_t first_rank = waiting_.begin()->first;
  uint64_t last_rank = first_rank;
  for (int64_t bytes = 0; !waiting_.empty(); waiting_.erase(waiting_.begin())) {
    const auto& [rank, partition] = *waiting_.begin();
    bytes += held_.partition_bytes[partition];
    // The whole budget is used only to give each thread a partition.
    const bool has_idle_threads = std::ssize(wave.partitions) < round_.threads;
    if (!wave.partitions.empty() && bytes > round_.budget.merge_bytes() / (has_idle_threads ? 1 : 4)) break;
    wave.partitions[partition];
    last_rank = rank;
  }

  std::vector<const Piece*> pieces;
  for (const Piece& piece : held_.pieces) {
    if (piece.first_rank <= last_rank && piece.last_rank >= first_rank) pieces.push_back(&piece);
  }
  wave.batches.resize(pieces.size());
  std::vector<std::vector<PartitionRows>> found(pieces.size());
  ParallelFor(pieces.size(), round_.threads, [&](size_t i) {
    wave.batches[i] = Load(*pieces[i]);
    found[i] = round_.keys.Partition(*wave.batches[i]);
  });
  for (uint32_t batch = 0; batch < found.size(); ++batch) {
    for (const PartitionRows& partition : found[batch]) {
      const auto wanted = wave.partitions.find(partition.path);
      if (wanted == wave.partitions.end()) continue;
      for (const RowRef ref : partition.rows) wanted->second.push_back({batch, ref.row});
    }
  }
  std::erase_if(held_.pieces, [&](const Piece& piece) { return piece.last_rank < last_rank; });
  return wave;
}

std::shared_ptr<arrow::RecordBatch> WaveLoader::Load(const Piece& piece) const {
  if (piece.rows) return piece.rows;
  const auto file = round_.store.OpenInput(piece.file, held_.file_bytes.at(piece.file));
  arrow::io::BufferReader message(Unwrap(file->ReadAt(piece.offset, piece.length)));
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  const arrow::ipc::DictionaryMemo no_dictionaries;
  return Unwrap(arrow::ipc::ReadRecordBatch(round_.keys.keyed_schema(), &no_dictionaries, options, &message));
}

}  // namespace millrace::hudi
