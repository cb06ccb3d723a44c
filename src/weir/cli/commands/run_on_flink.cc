#include "weir/cli/commands/run_on_flink.h"

#include <fmt/format.h>

#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/cli/flink_job.h"
#include "weir/cli/presentation/shell_word.h"
#include "weir/cli/signals.h"
#include "weir/deploy/gateway_follow.h"
#include "weir/deploy/gateway_jobs.h"
#include "weir/deploy/gateway_submit.h"
#include "weir/deploy/gateway_trace.h"
#include "weir/deploy/hand_over.h"
#include "weir/export/flink/configuration.h"

namespace weir::cli {
namespace {

std::string ResumeCommand(const Invocation& invocation, const std::string& savepoint) {
  std::string command = fmt::format("weir run {} --engine flink", ShellPath(invocation.files[0]));
  const auto add = [&](std::string_view flag, const std::optional<std::string>& value) {
    if (value) command += fmt::format(" {} {}", flag, ShellWord(*value));
  };
  const Overrides& overrides = invocation.overrides;
  add("--gateway", invocation.flink.gateway);
  add("--build", overrides.build);
  add("--expose", invocation.expose);
  for (const std::string& assignment : overrides.assignments) add("--set", assignment);
  add("--commit-interval", overrides.commit_interval.transform(FormatDuration));
  // Flink takes no other value.
  if (overrides.bad_data) command += " --bad-data fail";
  if (invocation.until_end) command += " --until-end";
  add("--from-savepoint", savepoint);
  return command;
}

Properties SessionSettings(const Pipeline& pipeline, const flink::Script& script) {
  Properties settings = script.settings;
  settings.merge(flink::JobConfiguration(pipeline));
  return settings;
}

class GatewayRun {
 public:
  GatewayRun(const Invocation& invocation, const Plan& plan, std::stop_token stop, Report& report)
      : invocation_(invocation),
        pipeline_(plan.pipeline),
        stop_(std::move(stop)),
        report_(report),
        script_(flink::WriteScript(
            plan, {.handed_over = true,
                   .until_end = invocation.until_end || pipeline_.settings.until_end})),
        gateway_(*invocation.flink.gateway, SessionSettings(pipeline_, script_)) {}

  void Run() {
    Status status = Start();
    if (!status) trace_ = gateway_.trace();
    if (status && !job_.id.empty()) status = Follow();
    if (!status) {
      report_.Fail(status.error());
      NoteCauses();
    }
    PrintOutcome(status.has_value());
    report_.SetData(Data());
  }

 private:
  /// Finds the job or submits it, unless a signal comes before anything has changed.
  Status Start() {
    WEIR_ASSIGN(const auto jobs, deploy::ListJobs(gateway_, flink::JobName(pipeline_)));
    WEIR_ASSIGN(const Properties configuration, gateway_.ReadConfiguration());
    cluster_url_ = deploy::ClusterUrl(configuration, gateway_.url());
    if (const std::optional<deploy::JobStatus> live = deploy::LiveJob(jobs)) {
      WEIR_TRY(CheckIsThisTables(live->id));
      Attach(live->id);
      return {};
    }

    // The hand-over fences a native writer, so all that can fail without it comes first.
    WEIR_TRY(deploy::TryPlanning(gateway_, pipeline_, script_));
    if (stop_.stop_requested()) return {};
    const std::string savepoint = invocation_.flink.savepoint.value_or("");
    WEIR_ASSIGN(hand_over_, deploy::HandOverToFlink(pipeline_, {.savepoint = savepoint}));
    for (const std::string& step : hand_over_->steps) Log(LogLevel::kInfo, step);

    Result<deploy::SubmittedJob> submitted = deploy::SubmitJob(gateway_, {.pipeline = pipeline_,
                                                                          .script = script_,
                                                                          .hand_over = *hand_over_,
                                                                          .savepoint = savepoint,
                                                                          .earlier_jobs = jobs});
    if (!submitted) {
      if (hand_over_->took_over) {
        std::string& hint = submitted.error().hint;
        hint += hint.empty() ? "the" : ". The";
        hint += " table is Flink's now, and no native run writes it until `weir reset`";
      }
      return std::unexpected(std::move(submitted).error());
    }
    if (submitted->is_rivals) {
      Attach(submitted->id);
    } else {
      job_.id = submitted->id;
      was_submitted_ = true;
      Log(LogLevel::kInfo, fmt::format("submitted job {} to {}", job_.id, gateway_.name()));
    }
    return {};
  }

  /// A job's name has no catalog, so the job may be that of the same contract in another one. No
  /// other failure may keep a job from being followed, and so from being stopped.
  [[nodiscard]] Status CheckIsThisTables(const std::string& id) const {
    const auto checked = deploy::HandOverToFlink(pipeline_, {.job_exists = true, .dry_run = true});
    if (checked || checked.error().code != deploy::kJobStale) return {};
    return Fail(
        ErrorKind::kInvalid, deploy::kJobStale,
        fmt::format("job {} has this pipeline's name, but the table is not Flink's", Printable(id)),
        "if the job writes another catalog, give this contract another id or cluster; if "
        "you started it yourself, wait for its first commit; else cancel it in Flink");
  }

  void Attach(const std::string& id) {
    job_.id = id;
    Warn("flink-job-exists",
         fmt::format("job {} already lands this pipeline, so weir follows it and submits nothing; "
                     "a changed contract, --until-end and --from-savepoint are not applied",
                     Printable(id)),
         "to apply them, stop the job with Ctrl-C in a run without --detach, and resume from its "
         "savepoint");
  }

  Status Follow() {
    deploy::JobFollower follower(gateway_, cluster_url_, pipeline_, job_.id);
    Status status = follower.Follow(stop_, invocation_.flink.detach);
    if (status && stop_.stop_requested() && !deploy::HasEnded(follower.job())) {
      status = StopJob(follower);
    }
    job_ = follower.job();
    trace_ = follower.trace();
    // The checkpoint of a job that goes on is soon deleted.
    if (!deploy::HasEnded(job_)) job_.savepoint.clear();
    return status;
  }

  Status StopJob(deploy::JobFollower& follower) {
    WEIR_ASSIGN(const bool has_stopped, follower.Stop());
    if (!has_stopped) {
      Warn("flink-left-running",
           "the job was left running, since Flink knows no folder for a savepoint",
           "set `savepointUri` in parameters.flink.deployment, or the gateway's "
           "`execution.checkpointing.savepoint-dir`");
    }
    return {};
  }

  void Warn(std::string code, std::string message, std::string hint) {
    report_.Warn({.code = std::move(code), .message = std::move(message), .hint = std::move(hint)});
  }

  void NoteCauses() {
    const std::vector<std::string> causes = deploy::Causes(trace_);
    if (causes.size() < 2) return;
    std::string text = "Flink's exceptions, outermost first (--output json has the stack trace):";
    for (const std::string& cause : causes) text += "\n  " + cause;
    report_.Note(text);
  }

  void PrintOutcome(bool succeeded) {
    const std::string id = Printable(job_.id);
    if (!job_.savepoint.empty()) {
      report_.Print(fmt::format("Job {} has stopped. To resume it:\n  {}\n", id,
                                ShownCommand(ResumeCommand(invocation_, job_.savepoint))));
    } else if (succeeded && id.empty()) {
      report_.Print("Nothing was changed.\n");
    } else if (succeeded) {
      report_.Print(fmt::format("Job {} {}.\n", id,
                                deploy::HasEnded(job_) ? "has finished" : "goes on in Flink"));
    }
  }

  [[nodiscard]] Json HandOverData() const {
    if (!hand_over_) return {};
    return Json::Object(
        {{"took_over", hand_over_->took_over}, {"offsets", OffsetsData(*hand_over_)}});
  }

  [[nodiscard]] Json Data() const {
    const std::string& savepoint = job_.savepoint;
    return Json::Object(
        {{"engine", "flink"},
         {"id", pipeline_.id},
         {"job_name", flink::JobName(pipeline_)},
         {"job_id", Json::StringOrNull(job_.id)},
         {"state", Json::StringOrNull(job_.state)},
         {"submitted", was_submitted_},
         {"hand_over", HandOverData()},
         {"savepoint", Json::StringOrNull(savepoint)},
         {"resume", savepoint.empty() ? Json() : Json(ResumeCommand(invocation_, savepoint))},
         {"trace", Json::StringOrNull(trace_)}});
  }

  const Invocation& invocation_;
  const Pipeline& pipeline_;
  std::stop_token stop_;
  Report& report_;
  flink::Script script_;
  deploy::Gateway gateway_;
  std::string cluster_url_;
  std::optional<deploy::HandOverOutcome> hand_over_;
  deploy::JobStatus job_;
  bool was_submitted_ = false;
  std::string trace_;
};

}  // namespace

Status RunOnFlink(const Invocation& invocation, Report& report) {
  WEIR_TRY(deploy::CheckGatewayUrl(invocation.flink.gateway.value_or("")));
  const StopSignals signals;
  WEIR_ASSIGN(const std::optional<Plan> plan,
              LoadFlinkPlan(invocation, {.source = true, .target = true, .flink = true}, report));
  if (plan) GatewayRun(invocation, *plan, signals.stop_source().get_token(), report).Run();
  return {};
}

}  // namespace weir::cli
