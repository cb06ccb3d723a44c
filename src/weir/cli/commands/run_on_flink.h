#pragma once

#include "weir/base/result.h"
#include "weir/cli/invocation.h"
#include "weir/cli/report.h"

namespace weir::cli {

/// `weir run --engine flink`.
Status RunOnFlink(const Invocation& invocation, Report& report);

}  // namespace weir::cli
