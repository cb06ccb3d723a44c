#include "weir/connector/iceberg/tender.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <set>
#include <thread>
#include <utility>
#include <variant>

#include "weir/base/backoff.h"
#include "weir/base/datetime.h"
#include "weir/base/log.h"
#include "weir/connector/iceberg/compaction_commit.h"
#include "weir/connector/iceberg/expirer.h"
#include "weir/connector/iceberg/flink_history.h"
#include "weir/connector/iceberg/target_rules.h"
#include "weir/iceberg/upkeep/stop.h"
#include "weir/iceberg/upkeep/tiers.h"
#include "weir/storage/local.h"

namespace weir {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using iceberg::Table;

constexpr std::chrono::milliseconds kLongestPause = 10min;
/// A stream's expiry waits for this many snapshots, or a fifth of all if that is more.
constexpr std::size_t kSmallestBatch = 10;
constexpr std::int64_t kHeldWorthTelling = 1000;
/// What is redone after conflicts, or follows from a compaction, before a Tend() gives up.
constexpr int kMostRepeats = 8;

/// What a look at the table has led to, away from the catalog.
struct Work {
  Status swept;
  Status compacted;
  std::unique_ptr<CompactionCommit> commit;
  bool has_more = false;
};

class Tender final : public IcebergTender {
 public:
  Tender(IcebergTarget& target, std::string pipeline, UpkeepSpec spec, const RunSettings& settings,
         bool in_background)
      : target_(target),
        pipeline_(std::move(pipeline)),
        spec_(spec),
        memory_limit_(settings.memory_limit),
        in_background_(in_background),
        quiet_(std::clamp<std::chrono::milliseconds>(
            3 * std::min(settings.commit_interval, kLongestPause), 2s, kLongestPause)) {
    NoteChange();
  }

  void NoteCommit() override {
    ++commits_;
    NoteChange();
  }

  void Tend(Tending occasion) override {
    if (occasion == Tending::kAtEnd || !in_background_) {
      FinishAll(occasion == Tending::kAtEnd);
      return;
    }
    const Clock::time_point now = Clock::now();
    if (is_working_ || now < retry_at_) return;
    const bool is_idle = now >= idle_at_;
    wants_look_ = wants_look_ || is_idle || commits_ >= iceberg::kRipeCommits;
    if (!Step(is_idle, /*waits=*/false)) retry_at_ = Clock::now() + failures_.NextPause();
  }

 private:
  void NoteChange() {
    idle_pause_ = quiet_;
    idle_at_ = Clock::now() + quiet_;
  }

  void FinishAll(bool at_end) {
    wants_look_ = wants_look_ || at_end || commits_ > 0;
    Backoff backoff(10ms, 500ms);
    for (int repeats = 0; repeats < kMostRepeats && (wants_look_ || pending_ || work_);) {
      const bool had_work = work_.has_value() || worker_.joinable();
      made_headway_ = false;
      if (!Step(at_end, /*waits=*/true)) return;
      if (had_work && !made_headway_) ++repeats;
      if (!pending_) continue;
      if (!had_work) ++repeats;
      if (in_background_) std::this_thread::sleep_for(backoff.NextPause());
    }
  }

  /// Lands what is ready, and then starts what is due. Returns false after a failure.
  bool Step(bool is_settled, bool waits) {
    if (worker_.joinable()) worker_.join();
    if (work_ && !Collect(*std::exchange(work_, std::nullopt))) return false;
    if (pending_ && !Check(Land(waits))) return false;
    return pending_ || !wants_look_ || Check(Look(is_settled, waits));
  }

  bool Collect(Work work) {
    for (const std::string& obstacle : compactor_.obstacles()) {
      WarnOnce(fmt::format("compaction skips files of {}: {}", target_.description(), obstacle));
    }
    pending_ = std::move(work.commit);
    has_more_ = work.has_more;
    const bool swept = CheckReading(work.swept);
    if (!CheckReading(work.compacted)) return false;
    if (swept && !pending_) Recover();
    return true;
  }

  Status Land(bool waits) {
    const Result<CompactionCommit::Outcome> outcome = pending_->Attempt(target_);
    if (outcome == CompactionCommit::Outcome::kConflict) return {};
    if (outcome || outcome.error().kind != ErrorKind::kUnavailable) pending_.reset();
    WEIR_TRY(outcome);
    Recover();
    NoteChange();
    made_headway_ = has_more_ && *outcome == CompactionCommit::Outcome::kLanded;
    wants_look_ = wants_look_ || has_more_ || waits;
    return {};
  }

  Status Look(bool is_settled, bool waits) {
    WEIR_ASSIGN(Table table, target_.LoadExisting());
    WEIR_ASSIGN(const auto policy, iceberg::ReadUpkeepPolicy(spec_, table.metadata, memory_limit_));
    wants_look_ = false;
    commits_ = 0;
    if (is_settled) idle_pause_ = std::min(4 * idle_pause_, kLongestPause);
    idle_at_ = Clock::now() + idle_pause_;
    // The run is fenced, and about to learn of it.
    if (!CheckNotFlinks(table, pipeline_, target_.description())) return {};
    WEIR_TRY(Expire(table, policy, is_settled));

    Work& work = work_.emplace();
    if (waits) {
      DoWork(table, policy, {}, work);
      return {};
    }
    is_working_ = true;
    worker_ = std::jthread([this, &work, policy, table = std::move(table)](std::stop_token stop) {
      DoWork(iceberg::Stoppable(table, stop), policy, stop, work);
      is_working_ = false;
    });
    return {};
  }

  /// Leaves `table` as it is afterwards.
  Status Expire(Table& table, const iceberg::UpkeepPolicy& policy, bool is_settled) {
    const auto expiry = iceberg::PlanExpiry(table.metadata, policy.retention, NowMillis(),
                                            NewestFlinkSnapshots(table.metadata));
    if (expiry.held_for_sinks >= kHeldWorthTelling) {
      WarnOnce(
          fmt::format("the snapshots of {} pile up, because the last commit of another engine's "
                      "sink is kept for five days with all that follow it; see docs/upkeep.md",
                      target_.description()));
    }
    const std::size_t batch = std::max(kSmallestBatch, table.metadata.snapshots.size() / 5);
    if (is_settled ? expiry.empty() : expiry.snapshots.size() < batch) return {};
    const Result<bool> landed = expirer_.Commit(target_, table, expiry);
    made_headway_ =
        made_headway_ || (landed == true && expiry.snapshots.size() > IcebergExpirer::kBatch);
    wants_look_ = made_headway_ || (is_settled && landed == false);
    // Compaction goes on where expiry fails, which the next look tries again.
    Check(landed.transform([](bool /*landed*/) {}));
    Result<Table> reloaded = target_.LoadExisting();
    wants_look_ = wants_look_ || !reloaded;
    WEIR_ASSIGN(table, std::move(reloaded));
    return {};
  }

  /// The background thread has the expirer and the compactor to itself until this returns.
  void DoWork(const Table& table, const iceberg::UpkeepPolicy& policy, const std::stop_token& stop,
              Work& work) {
    work.swept = expirer_.Sweep(table, policy, stop).transform([](std::int64_t /*files*/) {});
    if (policy.compacts) work.compacted = Compact(table, policy, stop, work);
  }

  Status Compact(const Table& table, const iceberg::UpkeepPolicy& policy,
                 const std::stop_token& stop, Work& work) {
    WEIR_ASSIGN(const auto plan, compactor_.Plan(table, policy, iceberg::Effort::kWhenRipe));
    if (plan.jobs.empty()) return {};
    WEIR_ASSIGN(iceberg::Rewrite rewrite, compactor_.Run(table, plan.jobs.front(), policy, stop));
    work.has_more = plan.jobs.size() > 1 || !rewrite.is_whole;
    auto commit = std::make_unique<CompactionCommit>(compactor_, std::move(rewrite),
                                                     iceberg::ManifestMerging::kWhenMany);
    WEIR_TRY(commit->Upload(table));
    work.commit = std::move(commit);
    return {};
  }

  /// Another engine may expire a snapshot while it is read, so once that is no failure.
  bool CheckReading(const Status& status) {
    if (status || status.error().code != kFileMissing || std::exchange(missed_file_, true)) {
      return Check(status);
    }
    wants_look_ = true;
    return false;
  }

  bool Check(const Status& status) {
    if (status) return true;
    if (status.error().code != told_failure_ || Clock::now() - told_at_ >= kLongestPause) {
      told_failure_ = status.error().code;
      told_at_ = Clock::now();
      Log(LogLevel::kWarning, fmt::format("the upkeep of {} has failed, and is put off: {}",
                                          target_.description(), status.error().message));
    }
    return false;
  }

  void Recover() {
    failures_ = Backoff(1s, kLongestPause);
    missed_file_ = false;
  }

  void WarnOnce(const std::string& message) {
    if (warned_.insert(message).second) Log(LogLevel::kWarning, message);
  }

  IcebergTarget& target_;
  std::string pipeline_;
  UpkeepSpec spec_;
  std::optional<std::int64_t> memory_limit_;
  bool in_background_;

  /// With no commit for this long, a run is idle. Its looks at the table then grow rarer.
  std::chrono::milliseconds quiet_;
  std::chrono::milliseconds idle_pause_{};
  Clock::time_point idle_at_;
  /// Since the last look.
  int commits_ = 0;
  bool wants_look_ = false;
  /// The plan has more than `pending_`, and the last step has done a part of such a backlog.
  bool has_more_ = false;
  bool made_headway_ = false;

  Backoff failures_{1s, kLongestPause};
  Clock::time_point retry_at_;
  std::string told_failure_;
  Clock::time_point told_at_;
  bool missed_file_ = false;
  std::set<std::string> warned_;

  IcebergExpirer expirer_;
  iceberg::Compactor compactor_;
  std::unique_ptr<CompactionCommit> pending_;
  std::optional<Work> work_;
  std::atomic<bool> is_working_ = false;
  /// Last, so that it is stopped and joined before what it uses ends.
  std::jthread worker_;
};

/// Once for a table, though a run makes its sink anew after each outage.
void WarnOfUnusedSettings(const IcebergTarget& target) {
  static std::mutex mutex;
  static std::set<std::string> warned;
  const std::scoped_lock lock(mutex);
  if (!warned.insert(target.description()).second) return;
  Log(LogLevel::kWarning,
      fmt::format("a run ignores the settings for compaction and snapshots, because {} is not "
                  "marked as created by weir; set `upkeep: true`, as in docs/upkeep.md",
                  target.description()));
}

}  // namespace

std::unique_ptr<IcebergTender> IcebergTender::Make(IcebergTarget& target, const Pipeline& pipeline,
                                                   bool in_background) {
  const UpkeepSpec& spec = std::get<IcebergSinkSpec>(pipeline.sink.connector).upkeep;
  if (IsTended(spec, target.prepared().properties)) {
    return std::make_unique<Tender>(target, pipeline.id, spec, pipeline.settings, in_background);
  }
  if (!spec.enabled.has_value() && spec != UpkeepSpec()) WarnOfUnusedSettings(target);
  return nullptr;
}

}  // namespace weir
