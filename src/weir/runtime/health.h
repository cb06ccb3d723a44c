#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "weir/runtime/run.h"

namespace weir {

/// How long work may wait for a commit, unless the user says otherwise.
std::chrono::milliseconds DefaultHealthLimit(std::chrono::milliseconds commit_interval);

/// Tells a pipeline that has nothing to do from one that does nothing.
class HealthCheck {
 public:
  explicit HealthCheck(std::chrono::milliseconds limit) : limit_(limit) {}

  /// Why the pipeline is unhealthy; empty if it is not. Work has waited since the first call that
  /// saw it, or since the last commit if that is later, so call it often.
  std::string Examine(const RunStatus& status, std::chrono::steady_clock::time_point now);

 private:
  std::chrono::milliseconds limit_;
  std::optional<std::chrono::steady_clock::time_point> waiting_since_;
};

}  // namespace weir
