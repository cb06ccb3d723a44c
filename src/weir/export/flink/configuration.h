#pragma once

#include <string>

#include "weir/model/pipeline.h"

namespace weir::flink {

/// By which the job is found again in a cluster. It depends only on the pipeline's id and table.
std::string JobName(const Pipeline& pipeline);

/// Flink's options for the job on any cluster: its name, parallelism, checkpoints and savepoints.
Properties JobConfiguration(const Pipeline& pipeline);

}  // namespace weir::flink
