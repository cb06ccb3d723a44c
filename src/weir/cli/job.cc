#include "weir/cli/job.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "weir/base/text.h"
#include "weir/cli/table_properties.h"
#include "weir/connector/infer.h"
#include "weir/plan/check.h"

namespace weir::cli {
namespace {

Result<std::vector<Plan>> PickOutput(const std::vector<Plan>& plans, const std::string& name) {
  std::vector<Plan> named;
  for (const Plan& plan : plans) {
    if (NameAmong(plans, plan) == name) return std::vector{plan};
    if (plan.pipeline.sink.name == name || plan.pipeline.id == name) named.push_back(plan);
  }
  if (!named.empty()) return named;
  return Fail(ErrorKind::kUsage, "usage",
              fmt::format("the build has no output '{}'", Printable(name)), ListOutputs(plans));
}

}  // namespace

Result<std::vector<Plan>> CheckFile(const std::string& path, const Overrides& overrides,
                                    Needs needs, Diagnostics& diagnostics) {
  WEIR_ASSIGN(const Job job, LoadJob(path, overrides, needs, InferSourceFields, diagnostics));
  std::vector<Plan> plans;
  for (const Pipeline& pipeline : job) {
    WarnOfUnreadableProperties(pipeline.sink, diagnostics);
    if (auto plan = CheckPipeline(pipeline, diagnostics)) plans.push_back(*std::move(plan));
  }
  return plans;
}

Result<std::vector<Plan>> LoadPlans(const Invocation& invocation, Needs needs, Report& report) {
  const std::string& path = invocation.files.front();
  Diagnostics diagnostics;
  WEIR_ASSIGN(std::vector<Plan> plans, CheckFile(path, invocation.overrides, needs, diagnostics));
  return PickPlans(invocation, std::move(plans), diagnostics, report);
}

Result<std::vector<Plan>> PickPlans(const Invocation& invocation, std::vector<Plan> plans,
                                    Diagnostics& diagnostics, Report& report) {
  const std::string& path = invocation.files.front();
  if (plans.empty() && !diagnostics.has_errors()) {
    diagnostics.AddError("no-pipeline", {.file = path}, "the file describes no stream to land",
                         "add a build with `properties.stream`");
  }
  report.Add(diagnostics);
  if (diagnostics.has_errors()) plans.clear();
  if (invocation.expose && !plans.empty()) return PickOutput(plans, *invocation.expose);
  return plans;
}

Status CheckOneBuild(const std::vector<Plan>& plans) {
  std::vector<std::string> builds;
  for (const Plan& plan : plans) {
    if (!std::ranges::contains(builds, plan.pipeline.build)) builds.push_back(plan.pipeline.build);
  }
  if (builds.size() <= 1) return {};
  return Fail(ErrorKind::kUsage, "usage",
              fmt::format("the file has {} builds, and this command takes one", builds.size()),
              Printable(fmt::format("pick one with --build: {}", fmt::join(builds, ", "))));
}

Result<std::vector<Plan>> LoadBuild(const Invocation& invocation, Needs needs, Report& report) {
  WEIR_ASSIGN(std::vector<Plan> plans, LoadPlans(invocation, needs, report));
  WEIR_TRY(CheckOneBuild(plans));
  if (needs.source && plans.size() > 1 && invocation.overrides.input == "-") {
    return Fail(ErrorKind::kUsage, "usage",
                fmt::format("standard input can be read only once, and the build has {} outputs",
                            plans.size()),
                "save it to a file, and give that to --input");
  }
  return plans;
}

Result<std::vector<Plan>> LoadNativeBuild(const Invocation& invocation, Needs needs,
                                          Report& report) {
  WEIR_ASSIGN(std::vector<Plan> plans, LoadBuild(invocation, needs, report));
  for (const Plan& plan : plans) {
    const std::optional<SqlQuery>& query = plan.pipeline.query;
    if (!query) continue;
    return Fail(ErrorKind::kInvalid, "needs-flink",
                fmt::format("the SQL has {}, and weir itself runs only SQL that is a mapping",
                            query->beyond_mapping),
                "run it on Flink, with `weir run --engine flink --gateway URL` or `weir apply`",
                query->location);
  }
  return plans;
}

std::string NameAmong(const std::vector<Plan>& plans, const Plan& plan) {
  const auto is_unique = [&](const auto& name_of) {
    return std::ranges::count(plans, name_of(plan), name_of) == 1;
  };
  const std::string& name = plan.pipeline.sink.name;
  if (is_unique([](const Plan& each) { return each.pipeline.sink.name; })) return name;
  if (is_unique([](const Plan& each) { return each.pipeline.id; })) return plan.pipeline.id;
  return fmt::format("{}#{}", name, &plan - plans.data() + 1);
}

Error InPipelines(const std::vector<std::string>& names, Error error) {
  error.message.insert(0, Printable(fmt::format("in pipeline{} '{}': ", names.size() > 1 ? "s" : "",
                                                fmt::join(names, "', '"))));
  return error;
}

Status ForEachPlan(const std::vector<Plan>& plans, const std::function<Status(const Plan&)>& act) {
  for (const Plan& plan : plans) {
    Status status = act(plan);
    if (status) continue;
    if (plans.size() == 1) return status;
    return std::unexpected(InPipelines({NameAmong(plans, plan)}, std::move(status).error()));
  }
  return {};
}

std::string ListOutputs(const std::vector<Plan>& plans) {
  std::vector<std::string> names;
  names.reserve(plans.size());
  for (const Plan& plan : plans) names.push_back(NameAmong(plans, plan));
  return Printable(fmt::format("pick one with --expose: {}", fmt::join(names, ", ")));
}

}  // namespace weir::cli
