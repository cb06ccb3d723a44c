#include "weir/deploy/gateway_jobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "weir/base/datetime.h"
#include "weir/deploy/gateway_cluster.h"
#include "weir/deploy/gateway_trace.h"
#include "weir/export/flink/configuration.h"
#include "weir/export/flink/quote.h"

namespace weir::deploy {
namespace {

std::optional<std::int64_t> ParseMillis(const std::string& text) {
  const std::optional<Instant> instant = ParseTimestamp(text);
  if (!instant) return std::nullopt;
  return (instant->seconds * 1000) + (instant->nanos / 1'000'000);
}

}  // namespace

bool HasEnded(const JobStatus& job) {
  return job.state == "FINISHED" || job.state == "FAILED" || job.state == "CANCELED";
}

Result<std::vector<JobStatus>> ListJobs(Gateway& gateway, const std::string& name) {
  // Left to itself, the gateway tries a dead cluster for a minute.
  const Properties briefly = {{"rest.retry.max-attempts", "1"}, {"rest.retry.delay", "1s"}};
  const Result<Gateway::Rows> rows = gateway.Execute("SHOW JOBS", briefly);
  if (!rows && rows.error().code == kFlinkRefused) {
    return Fail(ErrorKind::kUnavailable, "flink-no-cluster",
                fmt::format("{} cannot list the jobs of its cluster: {}", gateway.name(),
                            rows.error().message),
                "check that the cluster runs, and the gateway's `rest.address` and `rest.port`");
  }
  if (!rows) return std::unexpected(rows.error());

  std::vector<JobStatus> jobs;
  for (const std::vector<std::string>& row : *rows) {
    if (row.size() < 4 || row[1] != name) continue;
    jobs.push_back({.place = gateway.name(),
                    .id = row[0],
                    .state = row[2],
                    .started_millis = ParseMillis(row[3])});
  }
  std::ranges::sort(jobs, {},
                    [](const JobStatus& job) { return std::tie(job.started_millis, job.id); });
  return jobs;
}

std::optional<JobStatus> LiveJob(std::span<const JobStatus> jobs) {
  const auto live = std::ranges::find_if_not(jobs, HasEnded);
  return live == jobs.end() ? std::nullopt : std::optional(*live);
}

Result<std::string> StopWithSavepoint(Gateway& gateway, const std::string& id,
                                      std::chrono::milliseconds timeout) {
  WEIR_ASSIGN(const Gateway::Rows rows,
              gateway.Execute(fmt::format("STOP JOB {} WITH SAVEPOINT", flink::QuoteText(id)),
                              {{"client.timeout", fmt::format("{}ms", timeout.count())}},
                              timeout + std::chrono::minutes(1)));
  return rows.empty() || rows.front().empty() ? std::string() : rows.front().front();
}

Status CancelJob(Gateway& gateway, const std::string& id) {
  WEIR_TRY(gateway.Execute("STOP JOB " + flink::QuoteText(id)));
  return {};
}

Result<std::optional<JobStatus>> FindGatewayJob(const Pipeline& pipeline, const std::string& url) {
  WEIR_TRY(CheckGatewayUrl(url));
  Gateway gateway(url, {});
  WEIR_ASSIGN(const std::vector<JobStatus> jobs, ListJobs(gateway, flink::JobName(pipeline)));
  if (jobs.empty()) return std::nullopt;
  JobStatus job = LiveJob(jobs).value_or(jobs.back());

  WEIR_ASSIGN(const Properties configuration, gateway.ReadConfiguration());
  Cluster cluster(ClusterUrl(configuration, url));
  if (const Result<JobDetails> details = cluster.ReadJob(job.id, job.state)) {
    job.savepoint = details->resume_path;
    if (details->is_failing()) job.error = RootCause(details->failures.front().trace);
  }
  return job;
}

}  // namespace weir::deploy
