#include <fmt/format.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/cli/commands.h"
#include "weir/cli/flink_job.h"
#include "weir/deploy/allow_list.h"
#include "weir/deploy/hand_over.h"
#include "weir/deploy/operator_rollout.h"

namespace weir::cli {
namespace {

using deploy::HandOverOutcome;
using deploy::ObjectChange;
using deploy::Rollout;

std::string ChangeWord(const ObjectChange& change) {
  if (change.is_new) return "created";
  return change.changes() ? "configured" : "unchanged";
}

/// For a savepoint that the FlinkDeployment holds, and which no flag can replace.
Error BlameDeployment(Error error) {
  if (error.code != "savepoint-unfit") return error;
  error.code = "flink-job-stale";
  error.hint =
      "the FlinkDeployment would start from there: delete it, and run this command again, with "
      "--from-savepoint if a later job has committed";
  return error;
}

/// Another job may have gone on from the savepoint while this one was suspended.
Status CheckResumption(const Pipeline& pipeline, const std::string& savepoint) {
  if (savepoint.empty() || pipeline.flink->deployment->suspended) return {};
  WEIR_TRY(deploy::HandOverToFlink(pipeline, {.savepoint = savepoint, .dry_run = true})
               .transform_error(BlameDeployment));
  return {};
}

/// A suspended job reads nothing, so the table stays with the writer that it has. One that is yet
/// to start is still checked, and nothing holds up the suspension of one that runs.
Result<HandOverOutcome> HandOverUnlessSuspended(const Pipeline& pipeline,
                                                deploy::HandOverOptions options, bool dry_run) {
  const bool suspended = pipeline.flink->deployment->suspended;
  if (suspended && options.job_exists) return HandOverOutcome();
  options.dry_run = dry_run || suspended;
  WEIR_ASSIGN(const HandOverOutcome outcome, deploy::HandOverToFlink(pipeline, options));
  return suspended ? HandOverOutcome() : outcome;
}

std::string DescribeHandOver(const Pipeline& pipeline, const HandOverOutcome& hand_over,
                             bool dry_run) {
  if (pipeline.flink->deployment->suspended) {
    return "The job is suspended, so the table keeps its owner. To start the job, apply it with "
           "`state: running`.\n";
  }
  if (hand_over.steps.empty()) return {};
  std::string text = dry_run ? "The hand-over would:\n" : "The hand-over:\n";
  for (const std::string& step : hand_over.steps) text += fmt::format("  {}\n", Printable(step));
  return text;
}

Json ToJson(const Pipeline& pipeline, const Rollout& rollout, const HandOverOutcome& hand_over,
            bool dry_run) {
  std::vector<Json> objects;
  bool changed = hand_over.took_over;
  for (const ObjectChange& object : rollout.objects) {
    changed = changed || object.changes();
    objects.push_back(Json::Object({{"kind", object.kind},
                                    {"name", object.name},
                                    {"change", ChangeWord(object)},
                                    {"fields", Json::Strings(object.fields)}}));
  }
  return Json::Object({{"id", pipeline.id},
                       {"context", pipeline.flink->deployment->context},
                       {"namespace", pipeline.flink->deployment->kube_namespace},
                       {"dry_run", dry_run},
                       {"changed", changed},
                       {"hand_over", Json::Object({{"took_over", hand_over.took_over},
                                                   {"offsets", OffsetsData(hand_over)},
                                                   {"steps", Json::Strings(hand_over.steps)}})},
                       {"objects", Json::Array(objects)},
                       {"manifests", rollout.manifests}});
}

Status ApplyObjects(const Pipeline& pipeline, const Rollout& rollout, bool dry_run,
                    Report& report) {
  report.Print(fmt::format("In {}:\n", rollout.place));
  for (const ObjectChange& object : rollout.objects) {
    if (object.changes() && !dry_run) WEIR_TRY(deploy::ApplyChange(pipeline, object));
    report.Print(fmt::format("  {} {} {}{}{}\n", object.kind, object.name,
                             dry_run && object.changes() ? "would be " : "", ChangeWord(object),
                             object.fields.empty() ? "" : " " + Listed(object.fields)));
  }
  if (dry_run) report.Print("A dry run: nothing was changed.\n");
  return {};
}

}  // namespace

Status Apply(const Invocation& invocation, Report& report) {
  WEIR_ASSIGN(const std::optional<Plan> plan,
              LoadFlinkPlan(invocation, {.source = true, .target = true, .flink = true}, report));
  if (!plan) return {};
  WEIR_TRY(RequireDeployment(*plan));
  const Pipeline& pipeline = plan->pipeline;

  Diagnostics refusals;
  deploy::CheckAllowed(pipeline, refusals);
  report.Add(refusals);
  if (refusals.has_errors()) return {};

  // Before the hand-over, so that a manifest that the cluster refuses fences no writer.
  WEIR_ASSIGN(const Rollout rollout,
              deploy::PlanRollout(*plan, invocation.flink.savepoint.value_or("")));
  const bool dry_run = invocation.dry_run;
  WEIR_TRY(CheckResumption(pipeline, rollout.suspended_at));
  Result<HandOverOutcome> handed = HandOverUnlessSuspended(pipeline, rollout.start, dry_run);
  if (!invocation.flink.savepoint) handed = std::move(handed).transform_error(BlameDeployment);
  WEIR_ASSIGN(const HandOverOutcome hand_over, std::move(handed));
  report.Print(DescribeHandOver(pipeline, hand_over, dry_run));

  Status applied = ApplyObjects(pipeline, rollout, dry_run, report);
  if (applied) {
    report.SetData(ToJson(pipeline, rollout, hand_over, dry_run));
  } else if (hand_over.took_over) {
    applied.error().hint +=
        ". The table is Flink's now and nothing writes it: apply again, or go back with "
        "`weir reset`";
  }
  return applied;
}

}  // namespace weir::cli
