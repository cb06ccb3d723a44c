#pragma once

#include <optional>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/cli/invocation.h"
#include "weir/cli/report.h"
#include "weir/deploy/hand_over.h"
#include "weir/dialect/load.h"
#include "weir/plan/plan.h"

namespace weir::cli {

/// CheckFile() with `needs.flink`, and then the checks of what Flink can run.
Result<std::vector<Plan>> CheckFileForFlink(const std::string& path, const Overrides& overrides,
                                            Needs needs, Diagnostics& diagnostics);

/// The one plan of the invocation's build, read and checked for Flink. There is none if the file
/// has faults, which are then reported.
Result<std::optional<Plan>> LoadFlinkPlan(const Invocation& invocation, Needs needs,
                                          Report& report);

/// Fails unless the plan has `parameters.flink.deployment`.
Status RequireDeployment(const Plan& plan);

/// Where the job starts, by partition.
Json OffsetsData(const deploy::HandOverOutcome& hand_over);

}  // namespace weir::cli
