#pragma once

#include <algorithm>
#include <chrono>
#include <stop_token>
#include <thread>
#include <utility>

#include "weir/base/result.h"

namespace weir::kafka {

/// How long to keep asking.
struct Patience {
  explicit Patience(std::chrono::milliseconds limit, std::stop_token stop = {})
      : deadline(std::chrono::steady_clock::now() + limit), stop(std::move(stop)) {}

  [[nodiscard]] std::chrono::milliseconds left() const {
    using std::chrono::milliseconds;
    return std::max(std::chrono::ceil<milliseconds>(deadline - std::chrono::steady_clock::now()),
                    milliseconds(0));
  }
  [[nodiscard]] bool exhausted() const { return left().count() == 0 || stop.stop_requested(); }
  [[nodiscard]] Patience AtMost(std::chrono::milliseconds limit) const {
    return Patience(std::min(left(), limit), stop);
  }

  std::chrono::steady_clock::time_point deadline;
  std::stop_token stop;
};

/// Repeats `attempt` while it fails with kUnavailable and there is patience left.
template <typename Attempt>
auto Persist(const Patience& patience, const Attempt& attempt) {
  constexpr std::chrono::milliseconds kPause(100);
  while (true) {
    auto result = attempt();
    // The last attempt needs time to be answered, or its silence would hide the true cause.
    const bool has_time = !patience.exhausted() && patience.left() > 5 * kPause;
    if (result || result.error().kind != ErrorKind::kUnavailable || !has_time) return result;
    std::this_thread::sleep_for(kPause);
  }
}

}  // namespace weir::kafka
