#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "weir/cli/json.h"
#include "weir/cli/presentation/console.h"
#include "weir/runtime/run.h"

namespace weir::cli {

using Clock = std::chrono::steady_clock;

/// Several pipelines' statuses as one. Its last commit is the newest, and its stall the first.
RunStatus Combine(std::span<const RunStatus> statuses);

std::string FormatProgress(const RunStatus& status, std::int64_t records_per_second,
                           Clock::time_point now);
/// `unit` is what the pipeline writes: "row" or "change".
std::string FormatSummary(const RunStatus& status, std::string_view unit, Clock::duration elapsed);
Json::Members SummaryData(const RunStatus& status, Clock::duration elapsed);

/// Shows how a run is getting on: a live line on a terminal, otherwise a log line now and then.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(Console& console) : console_(console) {}
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  /// How often it wants Update().
  [[nodiscard]] std::chrono::milliseconds interval() const;
  void Update(const RunStatus& status);

 private:
  Console& console_;
  RunStatus previous_;
  Clock::time_point previous_time_ = Clock::now();
};

}  // namespace weir::cli
