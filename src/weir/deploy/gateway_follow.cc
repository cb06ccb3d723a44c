#include "weir/deploy/gateway_follow.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <thread>
#include <utility>

#include "weir/base/backoff.h"
#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/deploy/gateway_jobs.h"
#include "weir/deploy/gateway_trace.h"
#include "weir/export/flink/configuration.h"
#include "weir/model/flink.h"
#include "weir/runtime/sleep.h"

namespace weir::deploy {
namespace {

using namespace std::chrono_literals;

/// For how long an outage, or a job's restarts, may still pass by themselves.
constexpr std::chrono::milliseconds kPatience = 2min;
/// For how long a cluster, unless told otherwise, answers from its cache.
constexpr std::chrono::milliseconds kClusterCache = 3s;

}  // namespace

JobFollower::JobFollower(Gateway& gateway, std::string cluster_url, const Pipeline& pipeline,
                         std::string id)
    : gateway_(gateway),
      cluster_(std::move(cluster_url)),
      name_(flink::JobName(pipeline)),
      checkpoint_timeout_(pipeline.flink->tuning.checkpoint_timeout),
      job_{.place = gateway.name(), .id = std::move(id)} {}

Status JobFollower::ReadState() {
  WEIR_ASSIGN(const std::vector<JobStatus> jobs, ListJobs(gateway_, name_));
  const auto found = std::ranges::find(jobs, job_.id, &JobStatus::id);
  if (found == jobs.end()) {
    // A cluster that has just changed its leader may be about to recover the job.
    return Fail(ErrorKind::kUnavailable, "flink-job-lost",
                fmt::format("the cluster no longer has job {}", Printable(job_.id)),
                "submit it again, with its newest checkpoint as --from-savepoint");
  }
  if (std::exchange(job_.state, found->state) != found->state) {
    Log(LogLevel::kInfo, fmt::format("job {} is {}", job_.id, job_.state));
  }
  return {};
}

Status JobFollower::AwaitState(const std::stop_token& stop) {
  Status read = ReadState();
  const Clock::time_point deadline = Clock::now() + kPatience;
  Backoff backoff(200ms, 5s);
  for (bool is_first = true; !read; is_first = false) {
    if (read.error().kind != ErrorKind::kUnavailable) return read;
    if (Clock::now() > deadline || stop.stop_requested()) {
      if (read.error().code != "flink-job-lost") {
        read.error().hint = "the job was not stopped; the same command follows it again";
      }
      return read;
    }
    if (is_first) Log(LogLevel::kWarning, read.error().message + "; trying again");
    SleepUnlessStopped(backoff.NextPause(), stop);
    read = ReadState();
  }
  return read;
}

void JobFollower::ReadDetails() {
  if (Clock::now() < next_details_) return;
  const bool could_read = details_.has_value();
  details_ = cluster_.ReadJob(job_.id, job_.state);
  if (details_) {
    job_.savepoint = details_->resume_path;
    return;
  }
  // An address that only the gateway can reach may take seconds to fail.
  next_details_ = Clock::now() + 15s;
  if (could_read) {
    Log(LogLevel::kWarning,
        "the job's exceptions and checkpoints are unknown: " + details_.error().message);
  }
}

void JobFollower::ReadLastDetails() {
  // Resuming from any checkpoint but the last would land records twice.
  job_.savepoint.clear();
  std::this_thread::sleep_for(kClusterCache);
  next_details_ = {};
  ReadDetails();
}

void JobFollower::LogProgress() {
  if (!details_) return;
  const std::string cause =
      details_->is_failing() ? RootCause(details_->failures.front().trace) : "";
  if (std::exchange(logged_cause_, cause) != cause && !cause.empty()) {
    Log(LogLevel::kWarning, "the job restarts after " + cause);
  }
  if (details_->checkpoints > logged_checkpoints_ && Clock::now() >= next_checkpoint_note_) {
    logged_checkpoints_ = details_->checkpoints;
    next_checkpoint_note_ = Clock::now() + 1min;
    Log(LogLevel::kInfo, Counted(logged_checkpoints_, "checkpoint") + " completed");
  }
}

std::unexpected<Error> JobFollower::Failure(std::string code, const std::string& what,
                                            std::string hint) {
  std::string cause = "Flink's log has the cause";
  if (!details_) {
    cause += fmt::format(" ({})", details_.error().message);
  } else if (!details_->failures.empty()) {
    trace_ = details_->failures.front().trace;
    cause = job_.error = RootCause(trace_);
  }
  const bool blames_record = BlamesRecord(trace_);
  return Fail(blames_record ? ErrorKind::kInvalid : ErrorKind::kExternal,
              blames_record ? "bad-record" : std::move(code),
              fmt::format("job {} {}: {}", Printable(job_.id), what, cause),
              blames_record ? "mend the contract and submit again; Flink cannot drop a record"
                            : std::move(hint));
}

bool JobFollower::IsStuckAtRecord() const {
  if (!details_ || !details_->is_failing() || details_->failures.size() < 2) return false;
  return std::ranges::all_of(details_->failures | std::views::take(2), [](const auto& failure) {
    return BlamesRecord(failure.trace) || HasLostOffsets(failure.trace);
  });
}

Status JobFollower::CheckRestarts() {
  if (IsStuckAtRecord()) {
    // It would restart for ever, and keep a mended contract from being submitted.
    const JobDetails stuck = *details_;
    if (CancelJob(gateway_, job_.id)) {
      const Clock::time_point deadline = Clock::now() + kPatience;
      while (ReadState() && !HasEnded(job_) && Clock::now() < deadline)
        SleepUnlessStopped(200ms, {});
    }
    ReadLastDetails();
    if (!details_) details_ = stuck;
    return Failure(
        "kafka-offsets-lost",
        HasEnded(job_) ? "cannot get past a record, and was cancelled"
                       : "cannot get past a record, and is still restarting",
        "the topic no longer has it; choose a start with `weir reset`, and submit again");
  }

  const Clock::time_point now = Clock::now();
  const bool restarts = job_.state == "RESTARTING";
  if (restarts) last_restart_ = now;
  const bool is_failing =
      details_ ? details_->is_failing() : last_restart_ && now - *last_restart_ < kPatience / 2;
  if (!is_failing) failing_since_.reset();
  if (is_failing && !failing_since_) failing_since_ = now;
  if (!restarts || !failing_since_ || now - *failing_since_ < kPatience) return {};
  return Failure("flink-job-stuck", "has been restarting for " + FormatDuration(kPatience),
                 "the job was left to go on once the cause is removed; to change the contract, "
                 "cancel it in Flink first");
}

Status JobFollower::CheckEnd() {
  if (job_.state == "FINISHED") return {};
  if (job_.state == "FAILED") {
    return Failure("flink-job-failed", "has failed", "remove the cause, and submit again");
  }
  return Fail(ErrorKind::kExternal, "flink-job-cancelled",
              fmt::format("job {} was cancelled", Printable(job_.id)),
              "submit again, from its newest checkpoint if it has committed");
}

Status JobFollower::Follow(const std::stop_token& stop, bool until_running) {
  Backoff backoff(250ms, 2s);
  while (true) {
    WEIR_TRY(AwaitState(stop));
    if (HasEnded(job_)) {
      ReadLastDetails();
      return CheckEnd();
    }
    if (stop.stop_requested()) return {};
    ReadDetails();
    LogProgress();
    WEIR_TRY(CheckRestarts());
    const bool tasks_run = !details_ || (details_->tasks_run && !details_->is_failing());
    if (until_running && job_.state == "RUNNING" && tasks_run) return {};
    SleepUnlessStopped(backoff.NextPause(), stop);
  }
}

Result<bool> JobFollower::Stop() {
  constexpr int kMostAttempts = 15;
  for (int attempt = 1;; ++attempt) {
    const Result<std::string> savepoint = StopWithSavepoint(gateway_, job_.id, checkpoint_timeout_);
    if (savepoint) {
      job_.state = "FINISHED";
      job_.savepoint = *savepoint;
      return true;
    }
    const std::string trace = gateway_.trace();
    if (trace.contains("savepoint-dir") || trace.contains("state.savepoints.dir")) return false;

    // The reply may be all that was lost.
    SleepUnlessStopped(2s, {});
    WEIR_TRY(AwaitState({}));
    if (HasEnded(job_)) {
      ReadLastDetails();
      WEIR_TRY(CheckEnd());
      return true;
    }
    // Flink takes no savepoint until every task runs.
    const bool may_pass = savepoint.error().kind == ErrorKind::kUnavailable ||
                          job_.state != "RUNNING" || trace.contains("Not all required tasks");
    if (!may_pass || attempt == kMostAttempts) {
      trace_ = trace;
      return Fail(ErrorKind::kExternal, "flink-not-stopped",
                  fmt::format("job {} cannot be stopped with a savepoint: {}", Printable(job_.id),
                              savepoint.error().message),
                  "the job was left in the cluster; the same command follows it again");
    }
  }
}

}  // namespace weir::deploy
