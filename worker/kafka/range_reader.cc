#include "worker/kafka/range_reader.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "core/error.h"
#include "worker/kafka/handles.h"

namespace millrace::kafka {
namespace {

constexpr size_t kPollRecords = 1000;
constexpr size_t kPollBytes = 2 << 20;
constexpr int kPollMillis = 100;

Client::Options ConsumerOptions(int partition_fetch_bytes) {
  return {
      .tuning =
          {
              // These bound the memory. A larger message still arrives, by itself.
              {"queued.min.messages", "5000"},
              {"queued.max.messages.kbytes", "8192"},
              {"fetch.max.bytes", "1048576"},
              {"max.partition.fetch.bytes", std::to_string(partition_fetch_bytes)},
              // By default a full queue stops fetching for a second.
              {"fetch.queue.backoff.ms", "2"},
              // A range's records exist already, and a waiting fetch would hold up the next range's.
              {"fetch.wait.max.ms", "20"},
              {"fetch.error.backoff.ms", "100"},
          },
      .required =
          {
              {"isolation.level", "read_committed"},
              {"auto.offset.reset", "error"},
              {"enable.partition.eof", "true"},
              {"enable.auto.commit", "false"},
              {"enable.auto.offset.store", "false"},
              {"check.crcs", "true"},
          },
  };
}

}  // namespace

class RangeReader::Impl {
 public:
  struct Cursor {
    TopicPartition source;
    rd_kafka_topic_t* topic = nullptr;
    int64_t position = 0;
    int64_t end = 0;
    int64_t time_after = -1;
    bool assigned = false;
    bool fetching = false;
    bool expired = false;
  };

  Impl(const Connection& connection, int partition_fetch_bytes)
      : client_(connection, Client::Role::kConsumer, ConsumerOptions(partition_fetch_bytes)),
        queue_(rd_kafka_queue_new(client_.get())) {}

  ~Impl() {
    Release();
    for (auto& [source, cursor] : cursors_) Stop(cursor);
  }

  void Assign(std::span<const Range> ranges) {
    Release();
    wait_.reset();
    for (auto& [source, cursor] : cursors_) cursor.assigned = false;
    for (const Range& range : ranges) {
      Cursor& cursor = Open(range.source);
      if (cursor.position != range.begin || range.begin >= range.end) Stop(cursor);
      cursor.position = range.begin;
      cursor.end = range.end;
      cursor.time_after = -1;
      cursor.assigned = true;
      cursor.expired = false;
    }
    for (auto& [source, cursor] : cursors_) {
      if (!cursor.assigned) Stop(cursor);
    }
    for (auto& [source, cursor] : cursors_) {
      if (cursor.assigned && cursor.position < cursor.end) Start(cursor);
    }
  }

  std::span<const Record> Poll() {
    Release();
    if (done()) return {};
    Receive();
    size_t bytes = 0;
    for (rd_kafka_message_t* message : messages_) {
      bytes += message->len;
      Accept(*message);
    }
    if (!messages_.empty()) {
      wait_.reset();
      poll_size_ = std::clamp<size_t>(kPollBytes / (bytes / messages_.size() + 1), 1, kPollRecords);
    } else if (wait_) {
      wait_->Check();
    } else {
      wait_.emplace(client_, "fetch records", std::chrono::seconds(120));
    }
    return records_;
  }

  void Stop(Cursor& cursor) {
    if (!cursor.fetching) return;
    rd_kafka_consume_stop(cursor.topic, cursor.source.partition);
    cursor.fetching = false;
    --fetching_;
  }

  bool done() const { return fetching_ == 0; }
  std::map<TopicPartition, Cursor>& cursors() { return cursors_; }

 private:
  Cursor& Open(const TopicPartition& source) {
    const auto [entry, added] = cursors_.try_emplace(source, Cursor{.source = source});
    Cursor& cursor = entry->second;
    if (!added) return cursor;
    TopicHandle& topic = topics_[source.topic];
    if (!topic) topic.reset(rd_kafka_topic_new(client_.get(), source.topic.c_str(), nullptr));
    if (!topic) Fail(rd_kafka_last_error(), source);
    cursor.topic = topic.get();
    std::vector<Cursor*>& partitions = by_handle_[cursor.topic];
    partitions.resize(std::max<size_t>(partitions.size(), source.partition + 1));
    partitions[source.partition] = &cursor;
    return cursor;
  }

  void Start(Cursor& cursor) {
    if (cursor.fetching) return;
    if (rd_kafka_consume_start_queue(cursor.topic, cursor.source.partition, cursor.position, queue_.get()) != 0) {
      Fail(rd_kafka_last_error(), cursor.source);
    }
    cursor.fetching = true;
    ++fetching_;
  }

  // A batch call that may wait does so until the batch is full, so only a call for one message waits.
  void Receive() {
    messages_.resize(poll_size_);
    ssize_t count = rd_kafka_consume_batch_queue(queue_.get(), 0, messages_.data(), messages_.size());
    if (count == 0) count = rd_kafka_consume_batch_queue(queue_.get(), kPollMillis, messages_.data(), 1);
    messages_.resize(std::max<ssize_t>(count, 0));
  }

  void Accept(rd_kafka_message_t& message) {
    Cursor* cursor = Find(message);
    if (cursor == nullptr) {
      if (message.err)
        client_.Fail(message.err, "fetch records", "Read on the topics", rd_kafka_message_errstr(&message));
      return;
    }
    if (!cursor->fetching) {
      if (!message.err && message.offset == cursor->end)
        cursor->time_after = rd_kafka_message_timestamp(&message, nullptr);
      return;
    }
    if (message.err) return AcceptEvent(message, *cursor);
    const int64_t timestamp = rd_kafka_message_timestamp(&message, nullptr);
    if (message.offset < cursor->end) {
      records_.push_back({.source = &cursor->source,
                          .offset = message.offset,
                          .timestamp_millis = timestamp,
                          .key = Bytes(message.key, message.key_len),
                          .value = Bytes(message.payload, message.len),
                          .message = &message});
    } else {
      cursor->time_after = timestamp;
    }
    MoveTo(*cursor, message.offset + 1);
  }

  void AcceptEvent(const rd_kafka_message_t& event, Cursor& cursor) {
    if (event.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      MoveTo(cursor, event.offset);
    } else if (event.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) {
      // The fetcher runs ahead, and may have failed beyond the range.
      MoveTo(cursor, event.offset);
      cursor.expired = cursor.position < cursor.end;
      Stop(cursor);
    } else {
      Fail(event.err, cursor.source, rd_kafka_message_errstr(&event));
    }
  }

  void MoveTo(Cursor& cursor, int64_t offset) {
    cursor.position = std::clamp(offset, cursor.position, cursor.end);
    if (cursor.position == cursor.end) Stop(cursor);
  }

  Cursor* Find(const rd_kafka_message_t& message) {
    if (last_ != nullptr && last_->topic == message.rkt && last_->source.partition == message.partition) return last_;
    const auto partitions = by_handle_.find(message.rkt);
    if (partitions == by_handle_.end() || static_cast<size_t>(message.partition) >= partitions->second.size()) {
      return nullptr;
    }
    return last_ = partitions->second[message.partition];
  }

  void Release() {
    for (rd_kafka_message_t* message : messages_) rd_kafka_message_destroy(message);
    messages_.clear();
    records_.clear();
  }

  [[noreturn]] void Fail(int code, const TopicPartition& source, std::string_view detail = {}) const {
    client_.Fail(code, fmt::format("read topic {}, partition {}", source.topic, source.partition),
                 "Read on topic " + source.topic, detail);
  }

  Client client_;
  Queue queue_;
  std::map<std::string, TopicHandle> topics_;
  std::map<TopicPartition, Cursor> cursors_;
  std::unordered_map<const rd_kafka_topic_t*, std::vector<Cursor*>> by_handle_;
  Cursor* last_ = nullptr;
  size_t fetching_ = 0;
  size_t poll_size_ = 16;
  std::vector<rd_kafka_message_t*> messages_;
  std::vector<Record> records_;
  std::optional<Client::Wait> wait_;  // Since the last message.
};

RangeReader::RangeReader(const Connection& connection, int partition_fetch_bytes)
    : impl_(std::make_unique<Impl>(connection, partition_fetch_bytes)) {}

RangeReader::~RangeReader() = default;

void RangeReader::Assign(std::span<const Range> ranges) { impl_->Assign(ranges); }

std::span<const Record> RangeReader::Poll() { return impl_->Poll(); }

void RangeReader::Drop(const TopicPartition& partition) { impl_->Stop(impl_->cursors().at(partition)); }

bool RangeReader::done() const { return impl_->done(); }

Offsets RangeReader::positions() const {
  Offsets positions;
  for (const auto& [source, cursor] : impl_->cursors()) {
    if (cursor.assigned) positions.emplace_hint(positions.end(), source, cursor.position);
  }
  return positions;
}

int64_t RangeReader::TimeAfter(const TopicPartition& partition) const {
  return impl_->cursors().at(partition).time_after;
}

std::vector<TopicPartition> RangeReader::expired() const {
  std::vector<TopicPartition> partitions;
  for (const auto& [source, cursor] : impl_->cursors()) {
    if (cursor.assigned && cursor.expired) partitions.push_back(source);
  }
  return partitions;
}

}  // namespace millrace::kafka
