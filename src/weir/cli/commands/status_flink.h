#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weir/cli/invocation.h"
#include "weir/cli/json.h"
#include "weir/cli/report.h"
#include "weir/deploy/job_status.h"
#include "weir/runtime/status.h"

// The part of `weir status` that concerns Flink.

namespace weir::cli {

struct FlinkStatus {
  /// A gateway or the operator has said whether there is a job.
  bool is_known = false;
  std::optional<deploy::JobStatus> job;
};

/// Looks for the job, and warns of a last commit that is too old. Every failure is a warning.
FlinkStatus ReadFlinkStatus(const Invocation& invocation, const Pipeline& pipeline,
                            const TargetStatus& target, Report& report);

std::string OwnerOf(const TargetStatus& target);
/// Labels and values; none if Flink is not concerned.
std::vector<std::pair<std::string, std::string>> DescribeFlink(const TargetStatus& target,
                                                               const FlinkStatus& flink);
/// Null if Flink is not concerned.
Json FlinkData(const TargetStatus& target, const FlinkStatus& flink);

}  // namespace weir::cli
