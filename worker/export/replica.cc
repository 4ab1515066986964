#include "worker/export/replica.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <span>

#include "core/random.h"
#include "worker/clickhouse/sql.h"

namespace millrace::exporting {
namespace {

using clickhouse::QuoteText;

constexpr size_t kManyParts = 100;
constexpr int64_t kMostRowsToMerge = 20'000'000;
constexpr int64_t kFewRows = 100'000;
constexpr size_t kPartitionsPerQuery = 2000;
constexpr size_t kAttachesPerAlter = 50;

std::vector<std::string> Quoted(const auto& texts) {
  std::vector<std::string> quoted;
  std::ranges::transform(texts, std::back_inserter(quoted), QuoteText);
  return quoted;
}

void ForEachPage(std::span<const std::string> items, size_t page_size,
                 const std::function<void(std::span<const std::string>)>& take) {
  for (size_t first = 0; first < items.size(); first += page_size) {
    take(items.subspan(first, std::min(page_size, items.size() - first)));
  }
}

}  // namespace

Replica::Replica(std::unique_ptr<clickhouse::Server> server, const Names& names, const std::string& target)
    : server_(std::move(server)),
      names_(names),
      target_(target),
      table_(DescribeTable(*server_, names.database(), target)) {}

bool Replica::HasPartHashes() {
  if (!has_part_hashes_) {
    const clickhouse::Rows columns = server_->Select("DESCRIBE TABLE system.parts");
    has_part_hashes_ =
        std::ranges::any_of(columns, [](const auto& column) { return column.at(0) == "hash_of_all_files"; });
  }
  return *has_part_hashes_;
}

void Replica::CreateStaging(const std::string& table) {
  server_->Execute(fmt::format("CREATE TABLE {} AS {} ENGINE = {}", names_.Quoted(table), names_.Quoted(target_),
                               table_.StagingEngine()));
}

void Replica::Drop(const std::string& table) {
  server_->Execute("DROP TABLE IF EXISTS " + names_.Quoted(table), {{"max_table_size_to_drop", "0"}});
}

void Replica::DropEnded(const State& state) {
  for (const clickhouse::Row& row :
       server_->Select("SELECT name FROM system.tables WHERE name LIKE 'millrace%' AND database = " +
                       QuoteText(names_.database()))) {
    const std::optional<int64_t> plan = names_.PlanOf(row.at(0));
    if (plan && state.HasEnded(*plan)) Drop(row.at(0));
  }
}

int64_t Replica::CountOutside(const std::set<std::string>& partitions, const std::string& condition) {
  int64_t count = 0;
  ForEachPage(Quoted(partitions), kPartitionsPerQuery, [&](std::span<const std::string> page) {
    count += server_->SelectNumber(
        fmt::format("SELECT count() FROM {} WHERE splitByChar('_', toString(_part))[1] IN ({}) AND NOT ifNull({}, 0)",
                    names_.Quoted(target_), fmt::join(page, ", "), condition));
  });
  return count;
}

void Replica::CatchUp() {
  // Newer servers can leave merges out of the wait.
  const char* mode = server_->major_version() >= 24 ? " LIGHTWEIGHT" : "";
  if (replicated()) server_->Execute("SYSTEM SYNC REPLICA " + names_.Quoted(target_) + mode);
}

bool Replica::TargetHasRows() {
  return server_->SelectNumber(
             fmt::format("SELECT count() FROM system.parts WHERE database = {} AND table = {} AND active AND rows > 0",
                         QuoteText(names_.database()), QuoteText(target_))) > 0;
}

Replica::Partitions Replica::PartsOf(const std::string& table, const std::string& condition) {
  const char* fingerprint = HasPartHashes()
                                ? "hash_of_all_files"
                                : "concat(toString(level), '/', toString(rows), '/', toString(bytes_on_disk))";
  Partitions partitions;
  for (const clickhouse::Row& row :
       server_->Select(fmt::format("SELECT partition_id, {}, rows, min_block_number, max_block_number, active, level = "
                                   "0 AND data_version = min_block_number "
                                   "FROM system.parts WHERE database = {} AND table = {} AND {}",
                                   fingerprint, QuoteText(names_.database()), QuoteText(table), condition))) {
    partitions[row.at(0)].push_back({row.at(1), std::stoll(row.at(2)), std::stoll(row.at(3)), std::stoll(row.at(4)),
                                     row.at(5) == "1", row.at(6) == "1"});
  }
  return partitions;
}

std::vector<Observation> Replica::Observe(const std::vector<std::string>& partitions) {
  Partitions parts = PartsOf(target_, fmt::format("partition_id IN ({})", fmt::join(Quoted(partitions), ", ")));
  // The clock is read last, so that the parts are never older than they seem.
  const clickhouse::Row clock = server_
                                    ->Select(
                                        "SELECT toUInt32(now()), uptime(), value FROM system.merge_tree_settings WHERE "
                                        "name = 'old_parts_lifetime'")
                                    .at(0);
  const int64_t lifetime = std::stoll(table_.Setting("old_parts_lifetime").value_or(clock.at(2)));
  const int64_t remembered = std::min<int64_t>(lifetime, std::stoll(clock.at(1)));
  std::vector<Observation> observations;
  observations.reserve(partitions.size());
  for (const std::string& partition : partitions) {
    observations.push_back({std::move(parts[partition]), std::stoll(clock.at(0)), remembered});
  }
  return observations;
}

bool Replica::NeedsMerge(const std::vector<Part>& parts) {
  std::set<std::string> distinct;
  int64_t rows = 0;
  for (const Part& part : parts) {
    distinct.insert(part.fingerprint);
    rows += part.rows;
  }
  // With no hash, a small part looks like anyone's insert, until a merge gives it a level.
  const bool anonymous = !HasPartHashes() && rows < kFewRows;
  // Merging more rows could outlast the timeout, and the target merges them soon enough.
  const bool crowded = parts.size() > kManyParts && rows <= kMostRowsToMerge;
  // A replicated table refuses two identical parts at once.
  return anonymous || crowded || (replicated() && distinct.size() < parts.size());
}

Collection Replica::Collect(const std::string& table, const std::vector<std::string>& staged) {
  CreateStaging(table);
  for (const std::string& unit : staged) {
    std::vector<std::string> attaches;
    for (const auto& [partition, parts] : PartsOf(unit, "active")) {
      attaches.push_back(fmt::format("ATTACH PARTITION ID {} FROM {}", QuoteText(partition), names_.Quoted(unit)));
    }
    ForEachPage(attaches, kAttachesPerAlter, [&](std::span<const std::string> page) {
      server_->Execute(fmt::format("ALTER TABLE {} {}", names_.Quoted(table), fmt::join(page, ", ")));
    });
  }
  Collection collection;
  for (const auto& [partition, parts] : PartsOf(table, "active")) {
    collection.fingerprints[partition] = {};
    for (const Part& part : parts) collection.rows += part.rows;
    if (NeedsMerge(parts))
      server_->Execute(
          fmt::format("OPTIMIZE TABLE {} PARTITION ID {} FINAL", names_.Quoted(table), QuoteText(partition)));
  }
  for (const auto& [partition, parts] : PartsOf(table, "active AND rows > 0")) {
    for (const Part& part : parts) collection.fingerprints[partition].push_back(part.fingerprint);
  }
  return collection;
}

void Replica::Fence(const std::string& table) {
  try {
    // Holding the lock shows that no ALTER is running, and one that comes later finds no table.
    server_->ExecuteLocked(names_.lock(), fmt::format("RENAME TABLE {} TO {}", names_.Quoted(table),
                                                      names_.Quoted(table + "_fenced_" + RandomId())));
  } catch (const Error& error) {
    if (error.reason() != clickhouse::kUnknownTable) throw;
  }
}

void Replica::Attach(const std::string& table, const std::string& partition) {
  server_->ExecuteLocked(names_.lock(),
                         fmt::format("ALTER TABLE {} ATTACH PARTITION ID {} FROM {}", names_.Quoted(target_),
                                     QuoteText(partition), names_.Quoted(table)));
}

void Replica::Replace(const std::string& table, const std::string& partition) {
  server_->ExecuteLocked(names_.lock(),
                         fmt::format("ALTER TABLE {} REPLACE PARTITION ID {} FROM {}", names_.Quoted(target_),
                                     QuoteText(partition), names_.Quoted(table)),
                         {{"allow_replace_partition_from_empty_source", "1"}});
}

}  // namespace millrace::exporting
