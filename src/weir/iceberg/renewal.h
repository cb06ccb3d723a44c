#pragma once

#include <algorithm>
#include <chrono>

namespace weir::iceberg {

/// By the wall clock, which goes on while a machine sleeps, as a token's life does.
using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

inline WallTime WallNow() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

/// When to replace what expires at `expiry`, or to try again after a failure to do so.
inline WallTime RenewalTime(WallTime expiry) {
  constexpr std::chrono::milliseconds kLongestLead = std::chrono::minutes(5);
  return expiry - std::min((expiry - WallNow()) / 4, kLongestLead);
}

}  // namespace weir::iceberg
