#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <span>

#include "worker/clickhouse/bytes.h"
#include "worker/clickhouse/server.h"
#include "worker/clickhouse/types.h"

namespace millrace::clickhouse {

// Streams Native blocks into one table, from any number of threads. Nothing is ever sent twice: after a failure, an
// unknown share of the rows is in the table, and every later call throws that failure again.
class Insert {
 public:
  // The server gathers up to `batch_rows` rows into each part that it writes.
  Insert(Server& server, const std::string& quoted_table, std::span<const Column> columns, int64_t batch_rows);

  void Send(std::string_view block, Bytes& scratch);
  // A server gives up on a body that stalls for 30 s. This ends the statement well before; the next block starts one.
  void EndIfIdle();
  void Finish();

 private:
  template <typename Step>
  void Guarded(Step step);
  void Compress(std::string_view block, Bytes& out) const;
  void Start();
  void Write(std::string_view bytes);
  void WriteUnsent();
  void End();

  Server& server_;
  std::string statement_;
  int64_t batch_rows_;
  bool standard_frame_;  // Newer servers take a standard LZ4 frame, and older ones only their own.

  std::mutex mutex_;
  std::optional<http::Upload> upload_;
  std::chrono::steady_clock::time_point last_write_;
  Bytes unsent_;  // Compressed blocks that belong to the upload.
  std::exception_ptr failure_;
};

}  // namespace millrace::clickhouse
