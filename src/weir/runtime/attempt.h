#pragma once

#include "weir/base/result.h"
#include "weir/connector/sink.h"
#include "weir/connector/source.h"
#include "weir/plan/plan.h"
#include "weir/runtime/run.h"

namespace weir {

/// One go at a pipeline, from the positions that are stored when it begins. If they move before its
/// first commit, it starts over once.
Status AttemptPipeline(const Plan& given, const RunOptions& options, RunMonitor& monitor);

/// Fails if the pipeline is new to a target in which another has landed its source. A renamed
/// contract would otherwise land everything a second time.
Status CheckSourceIsFree(const Pipeline& pipeline, const Source& source,
                         const StoredProgress& stored);

}  // namespace weir
