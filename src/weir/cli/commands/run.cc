#include "weir/runtime/run.h"

#include "weir/cli/commands.h"
#include "weir/cli/commands/run_on_flink.h"
#include "weir/cli/landing.h"

namespace weir::cli {

Status Run(const Invocation& invocation, Report& report) {
  if (invocation.flink.chosen) return RunOnFlink(invocation, report);
  const auto run = [&](const Plan& plan, RunOptions options, RunMonitor& monitor) {
    options.until_end = invocation.until_end;
    return RunPipeline(plan, options, monitor);
  };
  return LandBuild(invocation, {.source = true, .target = true}, run, report);
}

}  // namespace weir::cli
