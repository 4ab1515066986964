#include "worker/hudi/table_writer.h"

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/record_batch.h>
#include <gtest/gtest.h>

#include <random>

#include "worker/hudi/base_file_reader.h"
#include "worker/hudi/committer.h"
#include "worker/storage/arrow_status.h"
#include "worker/storage/memory_store.h"

namespace millrace::hudi {
namespace {

struct Row {
  std::string part;
  std::string id;
  std::optional<int64_t> version;
  int64_t serial = 0;
  bool deleted = false;

  auto operator<=>(const Row&) const = default;
};

const auto kColumns = arrow::schema({arrow::field("part", arrow::utf8()), arrow::field("id", arrow::utf8()),
                                     arrow::field("version", arrow::int64()), arrow::field("serial", arrow::int64()),
                                     arrow::field(kDeletedColumn, arrow::boolean())});

std::shared_ptr<arrow::RecordBatch> KeyedBatch(const Keys& keys, std::span<const Row> rows) {
  static const kafka::TopicPartition source;
  arrow::StringBuilder parts, ids;
  arrow::Int64Builder versions, serials;
  arrow::BooleanBuilder deleted;
  std::vector<Origin> origins;
  for (const Row& row : rows) {
    Check(parts.Append(row.part) & ids.Append(row.id) & versions.AppendOrNull(row.version) &
          serials.Append(row.serial) & deleted.Append(row.deleted));
    origins.push_back({&source, row.serial, row.serial});
  }
  const arrow::ArrayVector columns = {Unwrap(parts.Finish()), Unwrap(ids.Finish()), Unwrap(versions.Finish()),
                                      Unwrap(serials.Finish()), Unwrap(deleted.Finish())};
  return keys.AddKeys(*arrow::RecordBatch::Make(kColumns, std::ssize(rows), columns), origins);
}

std::string TextAt(const arrow::RecordBatch& batch, int column, int64_t row) {
  return static_cast<const arrow::StringArray&>(*batch.column(column)).GetString(row);
}

// Visits the rows that a reader sees.
void ForEachStoredRow(storage::Store& store, const std::shared_ptr<arrow::Schema>& columns, const auto& visit) {
  const FileView view(store, Timeline(store));
  for (const auto& [partition, listing] : ListPartitions(store)) {
    for (const BaseFile& file : view.LiveFiles(partition, listing)) {
      BaseFileReader reader(store, file, columns);
      while (const auto batch = reader.Next()) {
        for (int64_t row = 0; row < batch->num_rows(); ++row) visit(partition, *batch, row);
      }
    }
  }
}

std::multiset<int64_t> StoredSerials(storage::Store& store) {
  std::multiset<int64_t> serials;
  ForEachStoredRow(store, kColumns, [&](const std::string& partition, const arrow::RecordBatch& batch, int64_t row) {
    EXPECT_EQ(TextAt(batch, 0, row), partition);
    serials.insert(static_cast<const arrow::Int64Array&>(*batch.column(3)).Value(row));
  });
  return serials;
}

// The rules of an upsert, in the plainest way.
void ApplyUpserts(const std::vector<Row>& rows, std::map<std::pair<std::string, std::string>, Row>& table) {
  std::map<std::pair<std::string, std::string>, Row> winners;
  for (const Row& row : rows) {
    Row& winner = winners.try_emplace({row.part, row.id}, row).first->second;
    if (row.version >= winner.version) winner = row;
  }
  for (const auto& [key, row] : winners) {
    if (table.contains(key) && row.version < table[key].version) continue;
    table[key] = row;
    if (row.deleted) table.erase(key);
  }
}

// Deals the rows to workers in batches, and takes each worker through its steps.
std::vector<StagedFile> Stage(Round round, std::span<const Row> rows, std::mt19937& random) {
  std::vector<std::unique_ptr<TableWriter>> writers;
  for (round.worker = 0; round.worker < round.workers; ++round.worker) {
    writers.push_back(std::make_unique<TableWriter>(round));
  }
  while (!rows.empty()) {
    const size_t count = std::min<size_t>(rows.size(), 1 + random() % 6000);
    writers[random() % writers.size()]->Write(KeyedBatch(round.keys, rows.first(count)));
    rows = rows.subspan(count);
  }
  std::vector<HeldRows> held(writers.size());
  HeldRows all;
  for (size_t i = 0; i < writers.size(); ++i) all.Add(held[i] = writers[i]->TakeHeld());
  std::vector<StagedFile> files;
  for (size_t i = 0; i < writers.size(); ++i) {
    std::ranges::move(writers[i]->Finish(round.keys.layout().upsert ? all : held[i]), std::back_inserter(files));
  }
  return files;
}

TEST(TableWriter, AgreesWithAModelWhateverTheBudgetAndTheNumberOfWorkers) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    const bool upsert = seed % 3 != 0;
    api::IngestJob job;
    job.spec.sink.hudi = {.record_key = {{"id"}},
                          .operation = upsert ? api::Operation::kUpsert : api::Operation::kInsert,
                          .ordering_field = "version",
                          .partition_by = {{{.field = "part"}}}};
    storage::MemoryStore store;
    Committer committer(store, {job, "writer", [] { return int64_t{1'700'000'000'000'000}; }, nullptr});
    committer.Claim(committer.Look());
    const Keys keys(committer.layout(), kColumns);
    const Budget budget{int64_t{256 << 10} << (random() % 12)};
    KeyCache cache(budget.key_cache_bytes());
    const unsigned partitions = 1 + random() % (seed % 2 == 0 ? 2 : 20);
    const unsigned ids = 1 + random() % 3000;

    std::map<std::pair<std::string, std::string>, Row> upserted;
    std::multiset<int64_t> expected;
    int64_t serial = 0;
    for (int commits = 0; commits < 4; ++commits) {
      std::vector<Row> rows(1 + random() % (commits == 1 ? 9000 : 500));
      for (Row& row : rows) {
        row = {std::to_string(random() % partitions), std::to_string(random() % ids),
               random() % 8 == 0 ? std::nullopt : std::optional<int64_t>(random() % 4), serial++, random() % 5 == 0};
        expected.insert(row.serial);
      }
      if (upsert) {
        ApplyUpserts(rows, upserted);
        expected.clear();
        for (const auto& [key, row] : upserted) expected.insert(row.serial);
      }
      Commit commit = committer.Begin();
      cache.BeginRound();
      const int workers = 1 + static_cast<int>(random() % 3);
      commit.files =
          Stage({store, keys, cache, commit.instant, commit.folder, api::Compression::kSnappy, 0, workers, 2, budget},
                rows, random);
      committer.Complete(commit);
      ASSERT_EQ(StoredSerials(store), expected) << "seed " << seed;
    }
  }
}

class Inserts : public testing::Test {
 protected:
  Inserts() { committer_.Claim(committer_.Look()); }

  // Commits the rows as the first of `workers`.
  Commit Insert(std::span<const Row> rows, int workers = 1) {
    const Keys keys(committer_.layout(), kColumns);
    KeyCache cache(0);
    Commit commit = committer_.Begin();
    TableWriter writer(
        {store_, keys, cache, commit.instant, commit.folder, api::Compression::kZstd, 0, workers, 1, {1 << 30}});
    writer.Write(KeyedBatch(keys, rows.first(rows.size() / 2)));
    writer.Write(KeyedBatch(keys, rows.subspan(rows.size() / 2)));
    commit.files = writer.Finish(writer.TakeHeld());
    committer_.Complete(commit);
    return commit;
  }

  static api::IngestJob Job() {
    api::IngestJob job;
    job.spec.sink.hudi = {
        .record_key = {{"id"}}, .operation = api::Operation::kInsert, .partition_by = {{{.field = "part"}}}};
    return job;
  }

  const api::IngestJob job_ = Job();
  storage::MemoryStore store_;
  Committer committer_{store_, {job_, "writer", [] { return int64_t{1'700'000'000'000'000}; }, nullptr}};
};

TEST_F(Inserts, GiveBusyAndQuietPartitionsTheirOwnRowsAndKeepCommitTimesWhenToppingUp) {
  // Each row's partition, key and commit time.
  std::multiset<std::vector<std::string>> expected, stored;
  for (int commits = 0; commits < 2; ++commits) {
    std::vector<Row> rows(30'000);
    for (size_t n = 0; n < rows.size(); ++n)
      rows[n] = {n % 100 == 0 ? "quiet" : std::to_string(n % 3), std::to_string(n)};
    const std::string instant = Insert(rows).instant;
    for (const Row& row : rows) expected.insert({row.part, row.id, instant});
  }

  const auto columns =
      arrow::schema({arrow::field(kRecordKeyColumn, arrow::utf8()), arrow::field(kCommitTimeColumn, arrow::utf8())});
  ForEachStoredRow(store_, columns, [&](const std::string& partition, const arrow::RecordBatch& batch, int64_t row) {
    stored.insert({partition, TextAt(batch, 0, row), TextAt(batch, 1, row)});
  });
  EXPECT_TRUE(stored == expected);
}

TEST_F(Inserts, TopUpSmallerFilesWhenThereAreMoreWorkers) {
  std::mt19937_64 random(1);
  std::vector<Row> rows(3000, {.part = "p"});
  for (Row& row : rows) {
    while (row.id.size() < 1000) row.id += std::to_string(random());
  }
  const StagedFile first = Insert(rows, 4).files.at(0);
  ASSERT_GT(first.bytes, 2 << 20);
  ASSERT_LT(first.bytes, 4 << 20);
  EXPECT_EQ(Insert(std::span(rows).first(2), 2).files.at(0).file_id, first.file_id);
  EXPECT_NE(Insert(std::span(rows).first(2), 4).files.at(0).file_id, first.file_id);
}

}  // namespace
}  // namespace millrace::hudi
