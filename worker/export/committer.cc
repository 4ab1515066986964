#include "worker/export/committer.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/crash_point.h"
#include "core/error.h"
#include "core/parallel.h"
#include "worker/export/verdict.h"

namespace millrace::exporting {
namespace {

constexpr size_t kRunsRemembered = 16;
constexpr size_t kPartitionsPerLook = 100;
// An older baseline is as true, but leaves more outcomes in doubt.
constexpr auto kBaselineLifetime = std::chrono::seconds(2);

// The baselines of one shard's next partitions. A look costs the server much the same for one as for many.
struct Lookahead {
  std::map<std::string, Baseline> baselines;
  std::chrono::steady_clock::time_point expiry;
};

void GiveUpPlan(State& state) {
  if (!state.open) return;
  std::erase(state.interrupted_runs, state.open->run);
  state.interrupted_runs.push_back(state.open->run);
  if (state.interrupted_runs.size() > kRunsRemembered) state.interrupted_runs.erase(state.interrupted_runs.begin());
  state.open.reset();
  state.intent.reset();
}

class Publisher {
 public:
  Publisher(Ledger& ledger, const std::vector<Shard*>& shards, State state, const PublishOptions& options)
      : ledger_(ledger),
        shards_(shards),
        state_(std::move(state)),
        plan_(*state_.open),
        options_(options),
        lookaheads_(shards.size()) {}

  State Run() {
    Record();  // An entry that changes nothing is the claim: the next one of any earlier publisher fails.
    CrashPoint("export.claimed");
    const std::optional<Intent> inherited = state_.intent;
    std::vector<int> unpublished;
    if (inherited) {
      OnEveryShard([&](int i) {
        shards_[i]->Fence(inherited->table);
        shards_[i]->CatchUp();
      });
      if (inherited->target_had_rows && std::ranges::none_of(shards_, &Shard::TargetHasRows)) {
        GiveUpPlan(state_);  // The target was emptied, and what this plan had published went with it.
        return Record();
      }
      unpublished = Settle();
    }

    const std::set<std::string> partitions = Collect();
    if (!inherited) options_.last_check(partitions);
    size_t done = 0;
    for (const std::string& partition : partitions) {
      options_.on_progress(done++, partitions.size());
      if (inherited && partition < inherited->partition) continue;
      const bool resumed = inherited && partition == inherited->partition;
      PublishPartition(partition, resumed ? unpublished : ShardsFor(partition), plan_.target_had_rows || done > 1);
    }

    std::erase(state_.interrupted_runs, plan_.run);
    state_.finished = std::exchange(state_.open, std::nullopt);
    state_.finished->staged.clear();
    state_.intent.reset();
    return Record();
  }

 private:
  const State& Record() {
    ++state_.sequence;
    if (!ledger_.Append(state_)) throw Error(ErrorKind::kFenced, "Fenced", "another pod has taken over publishing");
    return state_;
  }

  void OnEveryShard(const std::function<void(int)>& task) const {
    ParallelFor(shards_.size(), options_.threads, [&](size_t i) { task(static_cast<int>(i)); });
  }

  std::string ResolutionFor(int shard, const std::string& partition) const {
    for (const api::Resolution& given : options_.resolutions) {
      if (given.shard != shard || given.partition != partition) continue;
      return given.outcome == api::Outcome::kPublished ? "Published" : "NotPublished";
    }
    return "";
  }

  // The shards that still lack the inherited intent's partition.
  std::vector<int> Settle() {
    std::vector<int> unpublished;
    for (ShardIntent& intent : state_.intent->shards) {
      // Replacing a partition again does no harm.
      if (plan_.replace || !WasPublished(intent, state_.intent->partition)) unpublished.push_back(intent.shard);
    }
    return unpublished;
  }

  bool WasPublished(ShardIntent& intent, const std::string& partition) {
    const Verdict verdict = Judge(intent, shards_[intent.shard]->Observe({partition}).front());
    if (verdict == Verdict::kPublished) return true;
    const std::string resolution = ResolutionFor(intent.shard, partition);
    if (!resolution.empty() && resolution != intent.spent_resolution) return resolution == "Published";
    if (verdict == Verdict::kNotPublished) return false;

    intent.spent_resolution = resolution;
    Record();
    throw Error(
        ErrorKind::kStalled, "OutcomeUnknown",
        "outcome unknown: the target's parts don't show whether partition {0} was attached on shard {1}. Compare "
        "the target with the millrace_staging_ tables there, then add {{shard: {1}, partition: \"{0}\", outcome: "
        "Published}}, or NotPublished, to spec.resolve{2}",
        partition, intent.shard,
        resolution.empty() ? "" : ". The entry that is there answered an earlier doubt: first run once without it");
  }

  std::set<std::string> Collect() {
    collected_.resize(shards_.size());
    OnEveryShard([&](int i) {
      collected_[i] = shards_[i]->Collect(options_.table, plan_.staged);
      if (collected_[i].rows == plan_.rows.shards.at(i)) return;
      throw Error(ErrorKind::kStalled, kStagingLost, "the staging tables of shard {} hold {} rows, but {} were loaded",
                  i, collected_[i].rows, plan_.rows.shards.at(i));
    });
    CrashPoint("export.collected");
    std::set<std::string> partitions;
    for (const Collection& collection : collected_) {
      for (const auto& [partition, parts] : collection.fingerprints) partitions.insert(partition);
    }
    return partitions;
  }

  // A shard with no new rows for a replaced partition must still lose its old ones.
  std::vector<int> ShardsFor(const std::string& partition) const {
    std::vector<int> shards;
    for (int i = 0; i < std::ssize(shards_); ++i) {
      if (plan_.replace || collected_[i].fingerprints.contains(partition)) shards.push_back(i);
    }
    return shards;
  }

  Baseline RecentBaseline(int shard, const std::string& partition) {
    Lookahead& ahead = lookaheads_[shard];
    const auto now = std::chrono::steady_clock::now();
    if (now > ahead.expiry || !ahead.baselines.contains(partition)) {
      const auto& staged = collected_[shard].fingerprints;
      std::vector<std::string> partitions;
      for (auto next = staged.find(partition); next != staged.end() && partitions.size() < kPartitionsPerLook; ++next) {
        partitions.push_back(next->first);
      }
      const std::vector<Observation> observations = shards_[shard]->Observe(partitions);
      ahead = {.expiry = now + kBaselineLifetime};
      for (size_t i = 0; i < partitions.size(); ++i) ahead.baselines[partitions[i]] = BaselineOf(observations[i]);
    }
    return ahead.baselines.at(partition);
  }

  void PublishPartition(const std::string& partition, const std::vector<int>& shards, bool target_had_rows) {
    if (shards.empty()) return;
    std::vector<ShardIntent> intents(shards.size());
    ParallelFor(shards.size(), options_.threads, [&](size_t i) {
      const int shard = intents[i].shard = shards[i];
      if (plan_.replace) return;
      intents[i].fingerprints = collected_[shard].fingerprints.at(partition);
      intents[i].before = RecentBaseline(shard, partition);
      intents[i].spent_resolution = ResolutionFor(shard, partition);
    });
    state_.intent = {options_.table, partition, target_had_rows, intents};
    Record();
    CrashPoint("export.intent");
    ParallelFor(intents.size(), options_.threads, [&](size_t i) { Alter(intents[i], partition); });
  }

  void Alter(const ShardIntent& intent, const std::string& partition) const {
    Shard& shard = *shards_[intent.shard];
    if (plan_.replace) {
      shard.Replace(options_.table, partition);
    } else {
      shard.Attach(options_.table, partition);
    }
    CrashPoint("export.altered");
    if (plan_.replace || !shard.replicated() ||
        Judge(intent, shard.Observe({partition}).front()) == Verdict::kPublished)
      return;
    throw Error(
        ErrorKind::kStalled, "PartsDeduplicated",
        "shard {0} skipped parts of partition {1}, as a replicated table does with parts identical to recent ones. "
        "If those rows are there already, add {{shard: {0}, partition: \"{1}\", outcome: Published}} to spec.resolve",
        intent.shard, partition);
  }

  Ledger& ledger_;
  const std::vector<Shard*>& shards_;
  State state_;
  const Plan plan_;
  const PublishOptions& options_;
  std::vector<Collection> collected_;
  std::vector<Lookahead> lookaheads_;
};

}  // namespace

bool BeginPlan(Ledger& ledger, State& state, Plan plan) {
  GiveUpPlan(state);
  plan.number = ++state.sequence;
  plan.shared = std::ranges::find(state.interrupted_runs, plan.run) == state.interrupted_runs.end();
  plan.rows.shards.resize(plan.urls.size());
  state.open = std::move(plan);
  return ledger.Append(state);
}

State SealUnit(Ledger& ledger, int64_t plan, size_t unit, const std::string& table, const RowCounts& rows) {
  while (true) {
    State state = ledger.Read();
    if (!state.IsOpen(plan) || !state.open->staged.at(unit).empty()) return state;
    state.open->staged[unit] = table;
    state.open->rows.Add(rows);
    ++state.sequence;
    if (ledger.Append(state)) return state;
  }
}

State Publish(Ledger& ledger, const std::vector<Shard*>& shards, State state, const PublishOptions& options) {
  return Publisher(ledger, shards, std::move(state), options).Run();
}

}  // namespace millrace::exporting
