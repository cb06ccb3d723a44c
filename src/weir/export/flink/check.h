#pragma once

#include "weir/base/diagnostic.h"
#include "weir/plan/plan.h"

namespace weir::flink {

/// Refuses by name what Flink cannot do, and warns of what it does otherwise than weir. The rest of
/// this folder takes only plans that passed, and whose file was read for Flink.
void CheckPlan(const Plan& plan, Diagnostics& diagnostics);

}  // namespace weir::flink
