#include "worker/clickhouse/insert.h"

#include <lz4.h>

#include "worker/clickhouse/sql.h"

namespace millrace::clickhouse {
namespace {

using namespace std::string_view_literals;

constexpr auto kLongestIdle = std::chrono::seconds(10);
constexpr int kChunkBytes = 64 << 10;
// Spends less time than LZ4's default, and still about halves typical rows.
constexpr int kAcceleration = 64;

// The frame's magic number, then: independent blocks of up to 64 KiB, with no checksums.
constexpr std::string_view kFrameStart = "\x04\x22\x4d\x18\x60\x40\x82";
constexpr std::string_view kFrameEnd = "\0\0\0\0"sv;
constexpr uint32_t kStoredAsIs = 1U << 31;

constexpr int kOwnChecksumBytes = 16;
constexpr int kOwnHeaderBytes = 9;
constexpr char kOwnLz4Method = '\x82';

void Put(uint32_t value, char* out) { std::memcpy(out, &value, sizeof value); }

int CompressTo(std::string_view chunk, char* out) {
  return LZ4_compress_fast(chunk.data(), out, static_cast<int>(chunk.size()), LZ4_COMPRESSBOUND(kChunkBytes),
                           kAcceleration);
}

void AppendStandardChunk(std::string_view chunk, Bytes& out) {
  char* header = out.Reserve(4 + LZ4_COMPRESSBOUND(kChunkBytes));
  size_t size = CompressTo(chunk, header + 4);
  const bool grew = size >= chunk.size();
  if (grew) size = chunk.copy(header + 4, chunk.size());
  Put(size | (grew ? kStoredAsIs : 0), header);
  out.Advance(header + 4 + size);
}

void AppendOwnChunk(std::string_view chunk, Bytes& out) {
  std::memset(out.Extend(kOwnChecksumBytes), 0, kOwnChecksumBytes);
  char* header = out.Reserve(kOwnHeaderBytes + LZ4_COMPRESSBOUND(kChunkBytes));
  const int size = kOwnHeaderBytes + CompressTo(chunk, header + kOwnHeaderBytes);
  header[0] = kOwnLz4Method;
  Put(size, header + 1);
  Put(chunk.size(), header + 5);
  out.Advance(header + size);
}

}  // namespace

Insert::Insert(Server& server, const std::string& quoted_table, std::span<const Column> columns, int64_t batch_rows)
    : server_(server), batch_rows_(batch_rows), standard_frame_(server.major_version() >= 23) {
  std::string names;
  for (const Column& column : columns) names += (names.empty() ? "" : ",") + QuoteName(column.name);
  statement_ = fmt::format("INSERT INTO {} ({}) FORMAT Native", quoted_table, names);
}

template <typename Step>
void Insert::Guarded(Step step) {
  if (failure_) std::rethrow_exception(failure_);
  try {
    step();
  } catch (...) {
    failure_ = std::current_exception();
    upload_.reset();
    throw;
  }
}

void Insert::Send(std::string_view block, Bytes& scratch) {
  Compress(block, scratch);
  const std::lock_guard lock(mutex_);
  Guarded([&] {
    if (!upload_) Start();
    // Each write wakes the server, which would cost more than the rows of a small file.
    if (unsent_.view().size() + scratch.view().size() < kChunkBytes) return unsent_.Append(scratch.view());
    WriteUnsent();
    Write(scratch.view());
  });
}

void Insert::EndIfIdle() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (lock && upload_ && std::chrono::steady_clock::now() - last_write_ > kLongestIdle) Guarded([&] { End(); });
}

void Insert::Finish() {
  const std::lock_guard lock(mutex_);
  Guarded([&] {
    if (upload_) End();
  });
}

void Insert::Compress(std::string_view block, Bytes& out) const {
  out.Clear();
  for (size_t start = 0; start < block.size(); start += kChunkBytes) {
    (standard_frame_ ? AppendStandardChunk : AppendOwnChunk)(block.substr(start, kChunkBytes), out);
  }
}

void Insert::Start() {
  Settings settings = {{"min_insert_block_size_rows", std::to_string(batch_rows_)},
                       {"max_partitions_per_insert_block", "0"},
                       {"insert_deduplicate", "0"},
                       {"optimize_on_insert", "0"}};
  if (standard_frame_) {
    upload_ = server_.StartUpload(statement_, settings, "", {"Content-Encoding: lz4"});
    Write(kFrameStart);
  } else {
    settings["http_native_compression_disable_checksumming_on_decompress"] = "1";
    upload_ = server_.StartUpload(statement_, settings, "&decompress=1", {});
  }
  last_write_ = std::chrono::steady_clock::now();
}

void Insert::Write(std::string_view bytes) {
  if (!upload_->Write(bytes)) {
    server_.CheckReply(upload_->Finish());
    throw Error(ErrorKind::kTransient, "ClickHouseError", "ClickHouse ended an insert before it had all the rows");
  }
  last_write_ = std::chrono::steady_clock::now();
}

void Insert::WriteUnsent() {
  if (!unsent_.view().empty()) Write(unsent_.view());
  unsent_.Clear();
}

void Insert::End() {
  WriteUnsent();
  if (standard_frame_) Write(kFrameEnd);
  server_.CheckReply(upload_->Finish());
  upload_.reset();
}

}  // namespace millrace::clickhouse
