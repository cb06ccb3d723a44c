#include "weir/runtime/health.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "weir/base/text.h"
#include "weir/base/units.h"

namespace weir {
namespace {

/// What waits for a commit, a phrase each.
std::vector<std::string> WaitingWork(const RunStatus& status) {
  std::vector<std::string> work;
  if (status.has_ended) return work;
  if (!status.commits_once) {
    const std::int64_t in_hand = status.read.records - status.committed.records;
    if (status.lag_records > 0) work.push_back(Counted(*status.lag_records, "record") + " unread");
    if (status.lag_bytes > 0) work.push_back(FormatSize(*status.lag_bytes) + " unread");
    if (in_hand > 0) work.push_back(Counted(in_hand, "record") + " read but not committed");
  }
  if (!status.stall.empty()) work.push_back("stalled: " + status.stall);
  return work;
}

}  // namespace

std::chrono::milliseconds DefaultHealthLimit(std::chrono::milliseconds commit_interval) {
  constexpr int kIntervals = 3;
  return std::max<std::chrono::milliseconds>(kIntervals * commit_interval, std::chrono::minutes(1));
}

std::string HealthCheck::Examine(const RunStatus& status,
                                 std::chrono::steady_clock::time_point now) {
  const std::vector<std::string> work = WaitingWork(status);
  if (work.empty()) {
    waiting_since_.reset();
    return "";
  }
  waiting_since_ = std::max(std::optional(waiting_since_.value_or(now)), status.last_commit);
  if (std::chrono::floor<std::chrono::milliseconds>(now - *waiting_since_) <= limit_) return "";
  return fmt::format("no commit for more than {}; {}", FormatDuration(limit_),
                     fmt::join(work, "; "));
}

}  // namespace weir
