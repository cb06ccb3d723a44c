#include "weir/deploy/gateway_cluster.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "weir/base/text.h"
#include "weir/deploy/gateway.h"
#include "weir/deploy/json_at.h"
#include "weir/document/regex.h"

namespace weir::deploy {
namespace {

using Json = nlohmann::json;

std::string ValueOf(const Properties& properties, const std::string& key,
                    const std::string& otherwise = {}) {
  const auto found = properties.find(key);
  return found == properties.end() ? otherwise : found->second;
}

/// With the brackets of an IPv6 address.
std::string HostOf(std::string_view url) {
  url.remove_prefix(url.find("://") + 3);
  const std::size_t end = url.starts_with('[') ? url.find(']') + 1 : url.find_first_of(":/");
  return std::string(url.substr(0, end));
}

void ReadCheckpoints(const Json& checkpoints, JobDetails& details) {
  details.checkpoints = NumberAt(checkpoints, "/counts/completed");
  const Json& checkpoint = JsonAt(checkpoints, "/latest/completed");
  const Json& savepoint = JsonAt(checkpoints, "/latest/savepoint");
  details.resumes_from_savepoint = NumberAt(savepoint, "/id") > NumberAt(checkpoint, "/id");
  const Json& newest = details.resumes_from_savepoint ? savepoint : checkpoint;
  details.checkpoint_millis = NumberAt(newest, "/latest_ack_timestamp");
  const std::string path =
      TextAt(newest.is_null() ? JsonAt(checkpoints, "/latest/restored") : newest, "/external_path");
  // One that is kept in memory has `<checkpoint-not-externally-addressable>`.
  if (!path.starts_with('<') && JsonAt(newest, "/discarded") != true) details.resume_path = path;
}

}  // namespace

std::string ClusterUrl(const Properties& configuration, const std::string& gateway_url) {
  static const Regex own_machine(R"(\A(localhost|127\.[\d.]+|0\.0\.0\.0|::1?)\z)");
  static const Regex plain_host(R"(\A[\w.:-]+\z)");
  std::string host =
      ValueOf(configuration, "rest.address", ValueOf(configuration, "jobmanager.rpc.address"));
  const auto port = ParseInt64(ValueOf(configuration, "rest.port", "8081"));
  if (!plain_host.Matches(host) || !port) return {};
  if (own_machine.Matches(host)) {
    host = HostOf(gateway_url);
  } else if (host.contains(':')) {
    host = "[" + host + "]";
  }
  const bool is_secure = Lowercase(ValueOf(configuration, "security.ssl.rest.enabled")) == "true";
  return fmt::format("{}://{}:{}", is_secure ? "https" : "http", host, *port);
}

Cluster::Cluster(std::string url)
    : url_(std::move(url)), name_("the cluster at " + Printable(url_)), http_(name_) {}

Result<Json> Cluster::Get(const std::string& path) {
  if (url_.empty()) {
    return Fail(ErrorKind::kExternal, "flink-unavailable", "the gateway names no `rest.address`");
  }
  WEIR_ASSIGN(const HttpResponse response, http_.Send({.url = url_ + path}));
  Json body = Json::parse(response.body, nullptr, false);
  if (response.succeeded() && body.is_object()) return body;
  return Fail(ErrorKind::kUnavailable, "flink-unavailable",
              fmt::format("{} answers HTTP {}", name_, response.status));
}

Result<JobDetails> Cluster::ReadJob(const std::string& id, const std::string& state) {
  if (!IsUrlName(id)) {
    return Fail(ErrorKind::kExternal, "flink-unavailable", fmt::format("'{}' is no job's id", id));
  }
  const std::string path = "/jobs/" + PercentEncode(id);
  JobDetails details;
  WEIR_ASSIGN(const Json job, Get(path));
  const Json& vertices = JsonAt(job, "/vertices");
  details.tasks_run = !vertices.empty() && std::ranges::all_of(vertices, [](const Json& vertex) {
    return TextAt(vertex, "/status") == "RUNNING" || TextAt(vertex, "/status") == "FINISHED";
  });

  WEIR_ASSIGN(const Json exceptions, Get(path + "/exceptions?maxExceptions=3"));
  for (const Json& entry : JsonAt(exceptions, "/exceptionHistory/entries")) {
    details.failures.push_back(
        {.millis = NumberAt(entry, "/timestamp"), .trace = TextAt(entry, "/stacktrace")});
  }
  // A job that never got as far as running has no statistics.
  if (const Result<Json> checkpoints = Get(path + "/checkpoints")) {
    ReadCheckpoints(*checkpoints, details);
  }
  // Flink deletes the checkpoints of a job that finishes.
  if (state == "FINISHED" && !details.resumes_from_savepoint) details.resume_path.clear();
  return details;
}

}  // namespace weir::deploy
