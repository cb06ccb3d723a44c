#pragma once

#include "weir/base/result.h"
#include "weir/plan/plan.h"
#include "weir/runtime/run.h"

namespace weir {

/// One go at a pipeline, from the positions that are stored when it begins. If they move before its
/// first commit, it starts over once.
Status AttemptPipeline(const Plan& given, const RunOptions& options, RunMonitor& monitor);

}  // namespace weir
