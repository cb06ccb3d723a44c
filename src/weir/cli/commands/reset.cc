#include "weir/runtime/reset.h"

#include <fmt/format.h>

#include <string>
#include <variant>
#include <vector>

#include "weir/base/text.h"
#include "weir/cli/commands.h"
#include "weir/cli/job.h"
#include "weir/export/flink/script.h"

namespace weir::cli {
namespace {

/// Tells the consequences, and returns whether to go on.
bool Confirm(const Invocation& invocation, const std::string& name,
             const std::vector<std::string>& consequences, Report& report) {
  std::string text =
      fmt::format("Resetting {} to {}:\n", name, Printable(ToString(invocation.reset_to)));
  for (const std::string& line : consequences) text += fmt::format("  {}\n", Printable(line));

  if (!invocation.dry_run && !invocation.yes && Console::IsInteractive()) {
    // With the question, since standard output may go elsewhere.
    return report.console().Confirm(text + "Commit these positions?");
  }
  report.Print(text);
  // Nothing is moved that could not be told.
  return report.output().Flush().has_value() && !invocation.dry_run;
}

Result<Json> ResetOne(const Invocation& invocation, const std::vector<Plan>& plans,
                      const Plan& plan, Report& report) {
  const Pipeline& pipeline = plan.pipeline;
  const std::string output = NameAmong(plans, plan);
  const std::string name = Printable(
      plans.size() == 1 || output == pipeline.id ? pipeline.id : pipeline.id + " for " + output);
  std::vector<std::string> consequences;
  bool held_back = false;
  const ConfirmReset confirm = [&](const std::vector<std::string>& heard) {
    consequences = heard;
    held_back = !Confirm(invocation, name, consequences, report);
    return !held_back;
  };
  const bool reads_topic = std::holds_alternative<KafkaSourceSpec>(pipeline.source.connector);
  const std::string flink_group = reads_topic ? flink::ConsumerGroup(pipeline) : "";
  WEIR_ASSIGN(const bool committed,
              ResetPipeline(pipeline, invocation.reset_to, flink_group, confirm));
  if (committed) {
    report.Print("Committed: the next run starts there.\n");
  } else if (held_back) {
    report.Print("Nothing was changed.\n");
  } else {
    report.Print(fmt::format("{} is at {} already; nothing was changed.\n", name,
                             Printable(ToString(invocation.reset_to))));
  }
  return Json::Object({{"id", pipeline.id},
                       {"output", output},
                       {"to", ToString(invocation.reset_to)},
                       {"consequences", Json::Strings(consequences)},
                       {"committed", committed}});
}

}  // namespace

Status Reset(const Invocation& invocation, Report& report) {
  WEIR_ASSIGN(const std::vector<Plan> plans,
              LoadBuild(invocation, {.source = true, .target = true}, report));
  std::vector<Json> pipelines;
  return ForEachPlan(plans, [&](const Plan& plan) -> Status {
    WEIR_ASSIGN(const Json outcome, ResetOne(invocation, plans, plan, report));
    pipelines.push_back(outcome);
    report.SetData(Json::Object({{"pipelines", Json::Array(pipelines)}}));
    return {};
  });
}

}  // namespace weir::cli
