#pragma once

#include <functional>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/model/pipeline.h"
#include "weir/model/start.h"

namespace weir {

/// Hears what a reset would skip, repeat or change in the target, a sentence each, and says whether
/// to go on.
using ConfirmReset = std::function<bool(const std::vector<std::string>& consequences)>;

/// Moves a pipeline's stored positions to `start`. Returns whether it committed, which it does not
/// if they are there already or `confirm` declines. It also takes a pipeline back from Flink, whose
/// job reads as `flink_group`.
Result<bool> ResetPipeline(const Pipeline& pipeline, const Start& start,
                           const std::string& flink_group, const ConfirmReset& confirm);

}  // namespace weir
