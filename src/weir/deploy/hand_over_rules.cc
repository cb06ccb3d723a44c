#include "weir/deploy/hand_over_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "weir/base/text.h"
#include "weir/deploy/hand_over.h"

namespace weir::deploy {
namespace {

constexpr std::string_view kByReset =
    "stop the job, choose the offsets with `weir reset FILE --to START`, and "
    "submit with no savepoint";

bool HasEnded(const Tenure& tenure) {
  return tenure.flink.last_commit && tenure.flink.last_commit->checkpoint == kEndOfInput;
}

std::unexpected<Error> Unfit(const Tenure& tenure, const Savepoint& savepoint,
                             std::string_view why) {
  std::string hint = fmt::format("give the newest savepoint or checkpoint; or {}", kByReset);
  if (HasEnded(tenure)) hint = kByReset;
  if (!tenure.flink.last_commit) hint = "leave it out: the job then starts at the stored offsets";
  return Fail(ErrorKind::kInvalid, "savepoint-unfit",
              fmt::format("a job from {} would repeat records of {}: {}", Printable(savepoint.path),
                          tenure.description, why),
              std::move(hint));
}

bool IsSuperseded(const Savepoint& savepoint, const FlinkHistory& flink) {
  return !savepoint.job_prefix.empty() &&
         std::ranges::any_of(flink.superseded_jobs, [&](const std::string& job) {
           return job.starts_with(savepoint.job_prefix);
         });
}

}  // namespace

Status CheckNewJob(const Tenure& tenure) {
  if (!tenure.flink.last_commit) return {};
  return Fail(ErrorKind::kInvalid, "savepoint-needed",
              fmt::format("cannot tell where a new job of {} must start: {}, and its snapshots "
                          "hold no offsets",
                          tenure.description, Describe(*tenure.flink.last_commit)),
              HasEnded(tenure) ? std::string(kByReset)
                               : fmt::format("give its newest savepoint or checkpoint with "
                                             "--from-savepoint; or {}",
                                             kByReset));
}

Status CheckExistingJob(const Tenure& tenure) {
  if (tenure.flink.has_pipeline()) return {};
  if (!tenure.has_record) {
    return Fail(
        ErrorKind::kInvalid, kJobStale,
        fmt::format("the job that is in the cluster has committed nothing for {}, so its "
                    "state may have passed records that the table lacks",
                    tenure.description),
        "wait for its first commit, or delete the job with its state, and run this command again");
  }
  return Fail(ErrorKind::kInvalid, kJobStale,
              fmt::format("weir has written or reset {}, which the job that is in the cluster does "
                          "not know, so it would repeat records",
                          tenure.description),
              "delete that job with its state, and run this command again");
}

Result<std::string> CheckRestoredJob(const Tenure& tenure, const Savepoint& savepoint) {
  const FlinkHistory& flink = tenure.flink;
  if (tenure.is_native()) return Unfit(tenure, savepoint, "weir has written or reset it since");
  if (IsSuperseded(savepoint, flink)) {
    return Unfit(tenure, savepoint, "another job, or weir, has gone on after the job that took it");
  }
  // Iceberg's sink commits only checkpoints above the last, so after this one it never would.
  if (HasEnded(tenure)) return Unfit(tenure, savepoint, Describe(*flink.last_commit));

  const auto unchecked = [&](std::string_view why) {
    return fmt::format(
        "cannot check that {} is the newest state of {}, and another would skip or "
        "repeat records: {}",
        Printable(savepoint.path), tenure.description, why);
  };
  if (!flink.last_commit) return unchecked("the table has no commit of Flink's to compare it with");
  if (flink.last_commit->job_id.empty()) return unchecked(Describe(*flink.last_commit));
  if (!flink.last_rows) return "";
  if (!savepoint.checkpoint) return unchecked(savepoint.obstacle);
  if (*savepoint.checkpoint < flink.last_rows->checkpoint) {
    return Unfit(tenure, savepoint,
                 fmt::format("it is checkpoint {}, and {}", *savepoint.checkpoint,
                             Describe(*flink.last_rows)));
  }
  if (!flink.is_cut_off) return "";
  return fmt::format(
      "a job from {} may commit its last checkpoint to {} again: it looks for that commit parent "
      "by parent, and a snapshot on the way has expired",
      Printable(savepoint.path), tenure.description);
}

}  // namespace weir::deploy
