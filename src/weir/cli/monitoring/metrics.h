#pragma once

#include <span>
#include <string>
#include <string_view>

#include "weir/base/log_subject.h"
#include "weir/runtime/run.h"

namespace weir::cli {

inline constexpr std::string_view kMetricsContentType = "text/plain; version=0.0.4; charset=utf-8";

/// A pipeline at one moment.
struct Reading {
  LogSubject subject;
  RunStatus status;
  /// Since the last commit, or since the run began if it has made none.
  double commit_age_seconds = 0;
  /// Why it is unhealthy; empty if it is not.
  std::string fault;
};

/// In the text format of Prometheus, with this process's memory.
std::string FormatMetrics(std::span<const Reading> readings);

}  // namespace weir::cli
