// Interleaves writers over a model of ClickHouse, with crashes, zombies, lost and late requests, merges and other
// inserters. MILLRACE_SEED replays one schedule.
#include <gtest/gtest.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <random>
#include <thread>

#include "core/error.h"
#include "worker/export/committer.h"

namespace millrace::exporting {
namespace {

constexpr int kSchedules = 3000;
constexpr int kShards = 2;
constexpr int kRowsPerFile = 3;
constexpr int kForeignRow = -1;
constexpr int64_t kOldPartsLifetime = 480;

struct Crash {};

// Runs one writer at a time, and decides what befalls each request.
class Scheduler {
 public:
  explicit Scheduler(uint64_t seed) : random_(seed) {}

  int Below(size_t count) { return static_cast<int>(random_() % count); }
  bool Chance(int percent) { return faults && Below(100) < percent; }

  void RunTogether(int count, const std::function<void()>& writer) {
    for (int i = 0; i < count; ++i) alive_.push_back(i);
    std::vector<std::jthread> threads(count);
    for (int i = 0; i < count; ++i) {
      threads[i] = std::jthread([&, i] {
        AwaitTurn(i);
        writer();
        std::erase(alive_, i);
        if (!alive_.empty()) PassTurn();
      });
    }
    PassTurn();
  }

  // Comes before every request. A writer that gives up its turn may stay frozen for as long as the others run.
  void Step() {
    if (Chance(1)) throw Crash();
    if (Chance(15)) background();
    if (!late_.empty() && Chance(8)) DeliverLate();
    if (alive_.size() < 2 || !Chance(5)) return;
    const int self = turn_;
    PassTurn();
    AwaitTurn(self);
  }

  void Send(const std::function<void()>& effect) {
    Step();
    if (!Chance(8)) return effect();
    const int fate = Below(3);
    if (fate == 0) effect();
    if (fate == 1) late_.push_back(effect);
    throw Error(ErrorKind::kOutcomeUnknown, "NoReply", "no reply");
  }

  bool DeliverLate() {
    if (late_.empty()) return false;
    std::swap(late_[Below(late_.size())], late_.back());
    try {
      late_.back()();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): nobody is waiting for the refusal.
    }
    late_.pop_back();
    return true;
  }

  bool faults = true;
  std::function<void()> background;

 private:
  void PassTurn() {
    const std::lock_guard lock(mutex_);
    turn_ = alive_[Below(alive_.size())];
    turn_changed_.notify_all();
  }

  void AwaitTurn(int self) {
    std::unique_lock lock(mutex_);
    turn_changed_.wait(lock, [&] { return turn_ == self; });
  }

  std::mt19937_64 random_;
  std::vector<std::function<void()>> late_;
  std::vector<int> alive_;
  std::mutex mutex_;
  std::condition_variable turn_changed_;
  int turn_ = -1;
};

class ModelLedger : public Ledger {
 public:
  explicit ModelLedger(Scheduler& scheduler) : scheduler_(scheduler) {}

  State Read() override {
    scheduler_.Step();
    return newest;
  }

  bool Append(const State& state) override {
    const auto landed = std::make_shared<bool>();
    scheduler_.Send([this, state, landed] {
      *landed = state.sequence == newest.sequence + 1;
      if (*landed) newest = state;
    });
    return *landed;
  }

  State newest;

 private:
  Scheduler& scheduler_;
};

class ModelShard : public Shard {
 public:
  struct StoredPart {
    Part part;
    std::string partition;
    std::vector<int> rows;
    int64_t retired = 0;
  };

  explicit ModelShard(Scheduler& scheduler) : scheduler_(scheduler) {}

  bool replicated() const override { return false; }
  void CatchUp() override {}
  bool TargetHasRows() override { return !target_.empty(); }

  std::vector<Observation> Observe(const std::vector<std::string>& partitions) override {
    scheduler_.Step();
    std::vector<Observation> observations(partitions.size(), {.time = now_, .seconds_remembered = kOldPartsLifetime});
    for (const StoredPart& stored : target_) {
      const auto wanted = std::ranges::find(partitions, stored.partition);
      if (wanted != partitions.end()) observations[wanted - partitions.begin()].parts.push_back(stored.part);
    }
    return observations;
  }

  Collection Collect(const std::string& table, const std::vector<std::string>& staged) override {
    scheduler_.Send([this, table, staged] {
      std::vector<StoredPart> parts;
      for (const std::string& unit : staged) std::ranges::copy(Table(unit), std::back_inserter(parts));
      tables[table] = parts;
    });
    Collection collection;
    for (const StoredPart& stored : tables[table]) {
      collection.rows += stored.part.rows;
      collection.fingerprints[stored.partition].push_back(stored.part.fingerprint);
    }
    return collection;
  }

  void Fence(const std::string& table) override {
    scheduler_.Send([this, table] { tables.erase(table); });
  }

  void Attach(const std::string& table, const std::string& partition) override {
    scheduler_.Send([=, this] { AddFrom(Table(table), partition); });
  }

  void Replace(const std::string& table, const std::string& partition) override {
    scheduler_.Send([=, this] {
      const std::vector<StoredPart>& parts = Table(table);
      std::erase_if(target_, [&](const StoredPart& stored) { return stored.partition == partition; });
      AddFrom(parts, partition);
    });
  }

  void Insert(StoredPart stored) {
    stored.part.first_block = stored.part.last_block = ++last_block_;
    target_.push_back(std::move(stored));
  }

  void Merge(const std::string& partition) {
    StoredPart merged{{.fingerprint = "merged", .first_block = INT64_MAX, .pristine = false}, partition};
    for (StoredPart& stored : target_) {
      if (stored.partition != partition || !std::exchange(stored.part.active, false)) continue;
      stored.retired = now_;
      std::ranges::copy(stored.rows, std::back_inserter(merged.rows));
      merged.part.first_block = std::min(merged.part.first_block, stored.part.first_block);
      merged.part.last_block = std::max(merged.part.last_block, stored.part.last_block);
    }
    merged.part.rows = std::ssize(merged.rows);
    if (!merged.rows.empty()) target_.push_back(merged);
  }

  void Wait(int64_t seconds) {
    now_ += seconds;
    std::erase_if(target_,
                  [&](const StoredPart& old) { return !old.part.active && now_ - old.retired > kOldPartsLifetime; });
  }

  std::multiset<int> Rows() const {
    std::multiset<int> rows;
    for (const StoredPart& stored : target_) {
      if (stored.part.active) rows.insert(stored.rows.begin(), stored.rows.end());
    }
    rows.erase(kForeignRow);
    return rows;
  }

  std::map<std::string, std::vector<StoredPart>> tables;

 private:
  const std::vector<StoredPart>& Table(const std::string& name) const {
    if (!tables.contains(name)) throw Error(ErrorKind::kStalled, "UnknownTable", "no table {}", name);
    return tables.at(name);
  }

  void AddFrom(const std::vector<StoredPart>& parts, const std::string& partition) {
    for (const StoredPart& stored : parts) {
      if (stored.partition == partition) Insert(stored);
    }
  }

  Scheduler& scheduler_;
  std::vector<StoredPart> target_;
  int64_t last_block_ = 0;
  int64_t now_ = 0;
};

// The source gains files. An Append takes those that are new, and a Replace takes the last two.
class World {
 public:
  explicit World(uint64_t seed) : scheduler_(seed), ledger_(scheduler_), replace_(seed % 3 == 0) {
    for (int i = 0; i < kShards; ++i) pointers_.push_back(&shards_.emplace_back(scheduler_));
    scheduler_.background = [this] { Disturb(); };
  }

  void Run() {
    scheduler_.RunTogether(2 + scheduler_.Below(2), [this] {
      for (int attempt = 0; attempt < 5; ++attempt) Attempt();
    });
    scheduler_.faults = false;
    for (int attempt = 0; attempt < 20 && (ledger_.newest.open || FilesTaken(ledger_.newest) < files_); ++attempt)
      Attempt();
    while (scheduler_.DeliverLate()) {
    }

    std::vector<std::multiset<int>> expected(kShards);
    for (int row = (replace_ ? files_ - 2 : 0) * kRowsPerFile; row < files_ * kRowsPerFile; ++row)
      expected[ShardOf(row)].insert(row);
    for (int i = 0; i < kShards; ++i) EXPECT_EQ(shards_[i].Rows(), expected[i]) << "on shard " << i;
  }

  int doubts = 0;

 private:
  static int ShardOf(int row) { return row / 2 % 3 % kShards; }
  static std::string PartitionOf(int row) { return std::to_string(row % kRowsPerFile); }
  static int FilesTaken(const State& state) { return state.finished ? std::stoi(state.finished->manifest) : 0; }

  void Disturb() {
    ModelShard& shard = shards_[scheduler_.Below(kShards)];
    const std::string partition = PartitionOf(scheduler_.Below(kRowsPerFile));
    const int event = scheduler_.Below(10);
    if (event < 3) shard.Insert({{.fingerprint = "foreign", .rows = 1}, partition, {kForeignRow}});
    if (event >= 3 && event < 6) shard.Merge(partition);
    if (event >= 6 && event < 9) shard.Wait(scheduler_.Below(2 * kOldPartsLifetime));
    if (event == 9) ++files_;
  }

  void Attempt() {
    try {
      State state = ledger_.Read();
      if (!state.intent && (!state.open || scheduler_.Chance(15)) && !Begin(state)) return;
      const Plan plan = *state.open;
      for (size_t unit = 0; unit < plan.staged.size() && state.IsOpen(plan.number); ++unit) {
        if (state.open->staged[unit].empty()) state = Stage(plan, unit);
      }
      if (!state.IsOpen(plan.number)) return;
      Publish(ledger_, pointers_, state, {NewName(), 1, resolutions_, [](const auto&) {}, [](size_t, size_t) {}});
    } catch (const Error& error) {
      if (error.reason() == "OutcomeUnknown") Resolve(error.what());
    } catch (const Crash&) {  // NOLINT(bugprone-empty-catch): the next attempt remembers nothing.
    }
  }

  bool Begin(State& state) {
    Plan plan{.manifest = std::to_string(files_), .replace = replace_, .urls = std::vector<std::string>(kShards)};
    plan.staged.resize(replace_ ? 2 : files_ - FilesTaken(state));
    return BeginPlan(ledger_, state, plan);
  }

  static int FirstFile(const Plan& plan) { return std::stoi(plan.manifest) - static_cast<int>(plan.staged.size()); }

  State Stage(const Plan& plan, size_t unit) {
    const std::string table = NewName();
    RowCounts counts{.shards = std::vector<int64_t>(kShards)};
    for (ModelShard& shard : shards_) shard.tables[table] = {};
    const int first = (FirstFile(plan) + static_cast<int>(unit)) * kRowsPerFile;
    for (int row = first; row < first + kRowsPerFile; ++row) {
      shards_[ShardOf(row)].tables[table].push_back(
          {{.fingerprint = std::to_string(row), .rows = 1}, PartitionOf(row), {row}});
      ++counts.shards[ShardOf(row)];
    }
    return SealUnit(ledger_, plan.number, unit, table, counts);
  }

  // A truthful user, who leaves old verdicts in the spec until told to remove them.
  void Resolve(std::string_view message) {
    ++doubts;
    const Intent& intent = *ledger_.newest.intent;
    if (message.find("earlier doubt") != std::string_view::npos) return resolutions_.clear();
    for (const ShardIntent& shard : intent.shards) {
      const bool published = shards_[shard.shard].Rows().contains(std::stoi(shard.fingerprints.front()));
      resolutions_.insert(resolutions_.begin(), {shard.shard, intent.partition,
                                                 published ? api::Outcome::kPublished : api::Outcome::kNotPublished});
    }
  }

  std::string NewName() { return std::to_string(++names_); }

  Scheduler scheduler_;
  ModelLedger ledger_;
  std::deque<ModelShard> shards_;
  std::vector<Shard*> pointers_;
  std::vector<api::Resolution> resolutions_;
  bool replace_;
  int files_ = 2;
  int names_ = 0;
};

TEST(Simulation, EveryRowArrivesOnce) {
  const char* chosen = std::getenv("MILLRACE_SEED");
  const uint64_t first = chosen != nullptr ? std::stoull(chosen) : 1;
  int doubts = 0;
  for (uint64_t seed = first; seed < first + (chosen != nullptr ? 1 : kSchedules); ++seed) {
    World world(seed);
    world.Run();
    doubts += world.doubts;
    ASSERT_FALSE(HasFailure()) << "replay with MILLRACE_SEED=" << seed;
  }
  EXPECT_TRUE(chosen != nullptr || doubts > 0) << "no schedule led to an unknown outcome";
}

}  // namespace
}  // namespace millrace::exporting
