#pragma once

#include <chrono>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "weir/base/host_port.h"
#include "weir/base/log_subject.h"
#include "weir/base/result.h"
#include "weir/cli/monitoring/http_server.h"
#include "weir/cli/monitoring/metrics.h"
#include "weir/runtime/health.h"
#include "weir/runtime/run.h"

namespace weir::cli {

/// A run's /metrics and /healthz.
class Endpoints {
 public:
  Endpoints();

  /// Before Listen(). The monitor must outlive this.
  void Add(LogSubject subject, RunMonitor& monitor, std::chrono::milliseconds unhealthy_after);
  Status Listen(const HostPort& address);

 private:
  struct Watched {
    LogSubject subject;
    RunMonitor* monitor;
    HealthCheck health;
    /// A retry reads its records again, and a counter must not fall.
    Tally most_read;
  };

  std::vector<Reading> Read();
  HttpServer::Reply Answer(const std::string& path);
  /// So that health does not depend on how often it is asked for.
  void KeepWatch(const std::stop_token& stop);

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::vector<Watched> pipelines_;
  /// These two are last, because their threads use the other members.
  HttpServer server_;
  std::jthread watch_;
};

}  // namespace weir::cli
