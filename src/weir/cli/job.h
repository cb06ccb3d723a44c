#pragma once

#include <functional>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/cli/invocation.h"
#include "weir/cli/report.h"
#include "weir/dialect/load.h"
#include "weir/plan/plan.h"

namespace weir::cli {

/// Loads a file and checks all its pipelines. Fails only as LoadJob does.
Result<std::vector<Plan>> CheckFile(const std::string& path, const Overrides& overrides,
                                    Needs needs, Diagnostics& diagnostics);

/// The plans of the invocation's file, narrowed by `--expose`. There are none if it has faults,
/// which are then reported.
Result<std::vector<Plan>> LoadPlans(const Invocation& invocation, Needs needs, Report& report);

/// The part of LoadPlans() that follows CheckFile().
Result<std::vector<Plan>> PickPlans(const Invocation& invocation, std::vector<Plan> plans,
                                    Diagnostics& diagnostics, Report& report);

Status CheckOneBuild(const std::vector<Plan>& plans);

/// LoadPlans() for a command that acts on one build.
Result<std::vector<Plan>> LoadBuild(const Invocation& invocation, Needs needs, Report& report);

/// LoadBuild() for a command that makes rows itself, and so cannot take a query.
Result<std::vector<Plan>> LoadNativeBuild(const Invocation& invocation, Needs needs,
                                          Report& report);

/// What `--expose` calls one of `plans`: its output's name, or its id if that name is shared, or
/// the name and its number among `plans` if both are.
std::string NameAmong(const std::vector<Plan>& plans, const Plan& plan);

/// `error` with the pipelines in which it arose, for a job that has several.
Error InPipelines(const std::vector<std::string>& names, Error error);

/// Calls `act` for each plan in turn, up to the first failure.
Status ForEachPlan(const std::vector<Plan>& plans, const std::function<Status(const Plan&)>& act);

/// The choices for `--expose`, for a hint.
std::string ListOutputs(const std::vector<Plan>& plans);

}  // namespace weir::cli
