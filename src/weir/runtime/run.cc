#include "weir/runtime/run.h"

#include <fmt/format.h>
#include <sys/prctl.h>

#include <utility>

#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/runtime/attempt.h"
#include "weir/runtime/sleep.h"
#include "weir/runtime/traits.h"

namespace weir {
namespace {

bool MayPass(const Error& error) {
  // These two are this process's own, which a new attempt would keep.
  if (error.code == "output-closed" || error.code == "out-of-memory") return false;
  return error.kind == ErrorKind::kExternal || error.kind == ErrorKind::kUnavailable;
}

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  records += other.records;
  rows += other.rows;
  bad_records += other.bad_records;
  dead_letters += other.dead_letters;
  tombstones += other.tombstones;
  rounded_values += other.rounded_values;
  cut_times += other.cut_times;
  return *this;
}

Status RunPipeline(const Plan& plan, const RunOptions& options, RunMonitor& monitor) {
  const RunSettings& settings = plan.pipeline.settings;
  // Arrow's allocator asks for pages of 2 MiB, whose unused parts would count against the limit.
  if (settings.memory_limit) prctl(PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L);
  // A failure before that is most likely a wrong setting, and is told at once.
  bool has_started = false;
  RunOptions attempt = options;
  attempt.until_end |= settings.until_end;
  attempt.may_start = [&] {
    return std::exchange(has_started, true) || !options.may_start || options.may_start();
  };
  for (int retry = 1;; ++retry) {
    Status status = AttemptPipeline(plan, attempt, monitor);
    if (status || retry > settings.retries || !has_started || !MayPass(status.error()) ||
        options.stop.stop_requested() || !IsResumable(plan.pipeline)) {
      return status;
    }
    Log(LogLevel::kWarning,
        fmt::format("pipeline '{}' starts again in {}, for retry {} of {}: {}",
                    Printable(plan.pipeline.id), FormatDuration(settings.retry_pause), retry,
                    settings.retries, status.error().message));
    // Until an attempt gets as far as reading.
    monitor.Update([&](RunStatus& run) { run.stall = status.error().message; });
    SleepUnlessStopped(settings.retry_pause, options.stop);
    if (options.stop.stop_requested()) return status;
    monitor.Update([](RunStatus& run) {
      run.read = run.committed;
      run.decoding_outage.clear();
    });
  }
}

}  // namespace weir
