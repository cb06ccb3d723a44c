#pragma once

#include "weir/base/diagnostic.h"
#include "weir/model/flink.h"
#include "weir/model/pipeline.h"

namespace weir::deploy {

// A contract says where its job goes and what it may use there, so whoever runs weir must allow
// each of those, in the environment. Both add an error for each that is not allowed.

/// The context and the namespace.
void CheckClusterAllowed(const FlinkDeployment& deployment, Diagnostics& diagnostics);
/// Those and all else, for a pipeline that has a deployment.
void CheckAllowed(const Pipeline& pipeline, Diagnostics& diagnostics);

}  // namespace weir::deploy
