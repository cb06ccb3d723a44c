#include "weir/runtime/replay.h"

#include "weir/cli/commands.h"
#include "weir/cli/landing.h"

namespace weir::cli {

Status Replay(const Invocation& invocation, Report& report) {
  const auto replay = [&](const Plan& plan, const RunOptions& options, RunMonitor& monitor) {
    return ReplayPipeline(plan, {.force = invocation.force, .stop = options.stop}, monitor);
  };
  return LandBuild(invocation, {.target = true}, replay, report);
}

}  // namespace weir::cli
