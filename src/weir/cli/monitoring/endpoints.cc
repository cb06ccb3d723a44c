#include "weir/cli/monitoring/endpoints.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "weir/base/inert.h"
#include "weir/base/log.h"
#include "weir/base/secrets.h"
#include "weir/runtime/sleep.h"

namespace weir::cli {
namespace {

constexpr int kNotFound = 404;
constexpr int kServiceUnavailable = 503;

HttpServer::Reply HealthReply(const std::vector<Reading>& readings) {
  std::string faults;
  for (const Reading& reading : readings) {
    if (reading.fault.empty()) continue;
    faults += InertLine(MaskSecrets(fmt::format("{} ({}): {}", reading.subject.pipeline,
                                                reading.subject.output, reading.fault)));
    faults += '\n';
  }
  if (faults.empty()) return {.body = "ok\n"};
  return {.status = kServiceUnavailable, .body = std::move(faults)};
}

}  // namespace

Endpoints::Endpoints() : server_([this](const std::string& path) { return Answer(path); }) {}

void Endpoints::Add(LogSubject subject, RunMonitor& monitor,
                    std::chrono::milliseconds unhealthy_after) {
  pipelines_.emplace_back(std::move(subject), &monitor, HealthCheck(unhealthy_after));
}

Status Endpoints::Listen(const HostPort& address) {
  WEIR_ASSIGN(const HostPort bound, server_.Listen(address));
  Log(LogLevel::kInfo, fmt::format("serving /metrics and /healthz on http://{}", ToString(bound)));
  watch_ = std::jthread([this](const std::stop_token& stop) { KeepWatch(stop); });
  return {};
}

std::vector<Reading> Endpoints::Read() {
  const std::scoped_lock lock(mutex_);
  std::vector<Reading> readings;
  for (Watched& pipeline : pipelines_) {
    Reading& reading = readings.emplace_back(pipeline.subject, pipeline.monitor->Measure());
    const auto now = std::chrono::steady_clock::now();
    reading.fault = pipeline.health.Examine(reading.status, now);
    reading.commit_age_seconds =
        std::chrono::duration<double>(now - reading.status.last_commit.value_or(start_)).count();
    for (const auto count : {&Tally::records, &Tally::bad_records, &Tally::tombstones}) {
      pipeline.most_read.*count = std::max(pipeline.most_read.*count, reading.status.read.*count);
      reading.status.read.*count = pipeline.most_read.*count;
    }
  }
  return readings;
}

HttpServer::Reply Endpoints::Answer(const std::string& path) {
  if (path == "/healthz") return HealthReply(Read());
  if (path != "/metrics") return {.status = kNotFound, .body = "try /metrics or /healthz\n"};
  return {.body = FormatMetrics(Read()), .content_type = std::string(kMetricsContentType)};
}

void Endpoints::KeepWatch(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    Read();
    SleepUnlessStopped(std::chrono::seconds(1), stop);
  }
}

}  // namespace weir::cli
