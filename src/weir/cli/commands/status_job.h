#pragma once

#include <optional>
#include <vector>

#include "weir/base/diagnostic.h"
#include "weir/base/result.h"
#include "weir/cli/invocation.h"
#include "weir/cli/report.h"
#include "weir/plan/plan.h"

namespace weir::cli {

struct StatusJob {
  /// Only their pipelines are to be used. There are none if the file has faults.
  std::vector<Plan> plans;
  /// Why the sources cannot be opened.
  std::optional<Diagnostic> source_fault;
};

/// As LoadBuild(), but a source that is not configured, or cannot give its fields, is no fault.
Result<StatusJob> LoadStatusJob(const Invocation& invocation, Report& report);

}  // namespace weir::cli
