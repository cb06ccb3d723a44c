#include "weir/runtime/committer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "weir/base/backoff.h"
#include "weir/base/datetime.h"
#include "weir/base/log.h"
#include "weir/base/random.h"
#include "weir/base/units.h"
#include "weir/connector/splits.h"
#include "weir/runtime/sleep.h"

namespace weir {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

}  // namespace

Committer::Committer(Source& source, Sink& sink, dead_letter::Outbox* outbox, RunMonitor& monitor,
                     std::stop_token stop, std::optional<std::chrono::milliseconds> timeout)
    : source_(&source),
      sink_(&sink),
      outbox_(outbox),
      monitor_(&monitor),
      stop_(std::move(stop)),
      timeout_(timeout) {
  NoteCommitted(source.positions());
  monitor.Update([&](RunStatus& status) { status.commits_once = sink.replaces_whole(); });
  monitor.SetGauge([this] { MeasureLag(); });
}

Committer::~Committer() {
  MeasureLag();
  monitor_->SetGauge({});
}

Status Committer::Publish(Commit commit, Harvest harvest,
                          const std::function<void()>& before_waiting) {
  // The clock cannot count much further.
  constexpr std::chrono::milliseconds kNever = std::chrono::years(100);
  deadline_ = Clock::now() + std::min(timeout_.value_or(kNever), kNever);
  WEIR_TRY(Retry([&] { return source_->ConfirmIdentity(); }, before_waiting));
  if (!harvest.letters.empty()) {
    Commit letters{.id = NewUuid(), .staged = std::move(harvest.letters)};
    WEIR_TRY(Retry([&] { return outbox_->Publish(letters); }, before_waiting));
  }
  commit.id = NewUuid();
  commit.staged = std::move(harvest.staged);
  WEIR_TRY(Retry([&] { return sink_->Publish(commit); }, before_waiting));

  SetStall(monitor_->status().decoding_outage);
  monitor_->Update([&](RunStatus& status) {
    status.committed += harvest.tally;
    ++status.commits;
    status.last_commit = Clock::now();
    status.last_commit_millis = NowMillis();
    NoteCommitted(commit.positions);
  });
  source_->Committed(commit.positions);
  return {};
}

Status Committer::Retry(const std::function<Status()>& step,
                        const std::function<void()>& before_waiting) {
  Backoff backoff(250ms, 15s);
  for (int attempt = 1;; ++attempt) {
    // A stop gets a second attempt, which also settles a first one whose reply was lost.
    const bool last_attempt = stop_.stop_requested() && attempt > 1;
    Status status = step();
    if (status || status.error().kind != ErrorKind::kUnavailable) return status;
    if (last_attempt) {
      status.error().message.insert(0, "stopped before the last commit was confirmed: ");
      status.error().hint = "run again once it is back; the run goes on from the stored positions";
      return status;
    }
    if (timeout_ && Clock::now() >= deadline_) {
      return Fail(ErrorKind::kUnavailable, "commit-timeout",
                  fmt::format("a commit was not confirmed within {}: {}", FormatDuration(*timeout_),
                              status.error().message),
                  "run again once it is back, or raise checkpoint.timeout");
    }
    SetStall(status.error().message);
    before_waiting();
    SleepUnlessStopped(std::min<Clock::duration>(backoff.NextPause(), deadline_ - Clock::now()),
                       stop_);
  }
}

void Committer::PassOver(const Tally& tally) {
  monitor_->Update([&](RunStatus& status) { status.committed += tally; });
}

void Committer::NoteCommitted(const Positions& positions) {
  committed_offsets_.clear();
  for (const SplitLag& split : SplitsOf(positions)) {
    committed_offsets_[{split.source, split.split}] = split.next_offset;
  }
}

void Committer::MeasureLag() {
  const SourceHealth health = source_->health();
  monitor_->Update([&](RunStatus& status) {
    status.lag_records = health.lag_records;
    status.lag_bytes = health.lag_bytes;
    status.splits.clear();
    for (const SplitLag& split : health.splits) {
      // A split that is newer than the last commit is read from offset 0.
      const std::int64_t committed = committed_offsets_[{split.source, split.split}];
      status.splits.emplace_back(split.source, split.split, std::min(committed, split.next_offset),
                                 split.next_offset, split.end_offset);
    }
  });
}

void Committer::WatchSource() {
  const SourceHealth health = source_->health();
  SetStall(health.outage.empty() ? monitor_->status().decoding_outage : health.outage);
}

void Committer::SetStall(const std::string& cause) {
  constexpr auto kReminderInterval = 60s;
  const Clock::time_point now = Clock::now();
  const std::string so_far = FormatDuration(
      std::chrono::duration_cast<std::chrono::milliseconds>(now - stalled_since_.value_or(now)));
  if (cause.empty()) {
    if (stalled_since_) Log(LogLevel::kInfo, fmt::format("running again after {}", so_far));
    stalled_since_.reset();
  } else if (!stalled_since_) {
    Log(LogLevel::kWarning, fmt::format("stalled, and retrying: {}", cause));
    stalled_since_ = stall_logged_ = now;
  } else if (now - stall_logged_ >= kReminderInterval) {
    Log(LogLevel::kWarning, fmt::format("stalled for {}, and retrying: {}", so_far, cause));
    stall_logged_ = now;
  }
  monitor_->Update([&](RunStatus& status) { status.stall = cause; });
}

}  // namespace weir
