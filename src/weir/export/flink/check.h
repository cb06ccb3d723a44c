#pragma once

#include "weir/base/diagnostic.h"
#include "weir/plan/plan.h"

namespace weir::flink {

/// Refuses by name what Flink cannot do, and warns of what it does otherwise than weir. The rest of
/// this folder takes only plans that passed, and whose file was read for Flink.
void CheckPlan(const Plan& plan, Diagnostics& diagnostics);

/// For a plan that passed: warns of what its job lacks if it is started without a hand-over.
void WarnOfStandaloneJob(const Plan& plan, Diagnostics& diagnostics);

}  // namespace weir::flink
