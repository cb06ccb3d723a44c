#pragma once

#include "weir/base/diagnostic.h"
#include "weir/base/result.h"
#include "weir/plan/plan.h"

namespace weir {

/// Only its cluster knows the key of a Fluss table. So for a topic that goes into one, this asks
/// it, and settles what tombstones do. Any other plan is returned as it is.
Result<Plan> WithFlussKey(Plan plan, Diagnostics& warnings);

/// The same for a run, which logs the warnings.
Result<Plan> WithFlussKey(Plan plan);

}  // namespace weir
