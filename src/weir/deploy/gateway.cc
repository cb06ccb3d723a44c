#include "weir/deploy/gateway.h"

#include <fmt/format.h>

#include <thread>
#include <tuple>
#include <utility>

#include "weir/base/backoff.h"
#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/base/uri.h"
#include "weir/deploy/gateway_trace.h"
#include "weir/deploy/json_at.h"

namespace weir::deploy {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Json = nlohmann::json;

/// A gateway's first session loads the planner before it answers.
constexpr HttpDeadlines kToAnswer = {.silence = 30s};
/// The gateway closes by itself what is left idle.
constexpr HttpDeadlines kToClose = {.silence = 3s, .whole = 3s};

std::string ToBody(const Json& body) {
  return body.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::unexpected<Error> BadUrl(const std::string& fault) {
  return Fail(ErrorKind::kUsage, "usage", "the URL of --gateway " + fault,
              "write it as http://HOST:PORT or https://HOST:PORT, with a path if it has one");
}

}  // namespace

Status CheckGatewayUrl(const std::string& url) {
  if (url.contains('@')) return BadUrl("may hold no credentials");
  if (url.find_first_of("?#") != std::string::npos) return BadUrl("may have no query or fragment");
  const std::string scheme = SchemeOf(url);
  if (scheme != "http" && scheme != "https") return BadUrl("is neither http nor https");
  const std::string_view rest = std::string_view(url).substr(scheme.size());
  // A URL that libcurl cannot read has no origin.
  if (!rest.starts_with("://") || rest.starts_with(":///") || !IsSameOrigin(url, url)) {
    return BadUrl("is malformed");
  }
  return {};
}

Gateway::Gateway(const std::string& url, Properties settings)
    : url_(url.substr(0, url.find_last_not_of('/') + 1)),
      name_("the gateway at " + Printable(url_)),
      settings_(std::move(settings)),
      http_(name_) {}

std::unexpected<Error> Gateway::NoGateway(const std::string& reason) const {
  return Fail(ErrorKind::kExternal, "flink-no-gateway",
              fmt::format("{} does not answer as a SQL Gateway: {}", Printable(url_), reason),
              "give the gateway's REST endpoint, usually on port 8083, and not the cluster's");
}

Result<Json> Gateway::Send(HttpRequest request) {
  request.headers["Content-Type"] = "application/json";
  request.deadlines = kToAnswer;
  // If a connection that was used before breaks, libcurl sends again by itself, and a statement
  // would run twice.
  WEIR_ASSIGN(const HttpResponse response,
              request.body ? HttpClient(name_).Send(request) : http_.Send(request));
  Json body = Json::parse(response.body, nullptr, false);
  if (response.succeeded() && body.is_object()) return body;

  std::string trace;
  for (const Json& part : JsonAt(body, "/errors")) trace = TextAt(part, "");
  if (trace.empty() && response.is_outage()) {
    return Fail(ErrorKind::kUnavailable, "flink-unavailable",
                fmt::format("{} answers HTTP {}", name_, response.status), "try again later");
  }
  if (trace.empty() || response.status == 404) {
    return NoGateway(fmt::format("HTTP {}", response.status));
  }
  const std::string session = session_url_.substr(session_url_.rfind('/') + 1);
  if (trace.contains(fmt::format("Session '{}' does not exist", session))) {
    session_url_.clear();
    return Fail(ErrorKind::kUnavailable, "flink-unavailable", name_ + " has ended the session",
                "try again");
  }
  trace_ = std::move(trace);
  return Fail(ErrorKind::kExternal, kFlinkRefused, RootCause(trace_));
}

Status Gateway::OpenSession() {
  trace_.clear();
  if (!session_url_.empty()) return {};
  const std::string sessions = url_ + "/v2/sessions";
  const Json body = {{"sessionName", "weir"}, {"properties", settings_}};
  WEIR_ASSIGN(const Json answer, Send({.url = sessions, .body = ToBody(body)}));
  const std::string handle = TextAt(answer, "/sessionHandle");
  if (!IsUrlName(handle)) return NoGateway("it opens no session");
  session_url_ = sessions + "/" + PercentEncode(handle);
  return {};
}

void Gateway::CloseSession() {
  if (session_url_.empty()) return;
  std::ignore =
      http_.Send({.url = std::exchange(session_url_, {}), .deadlines = kToClose, .deletes = true});
}

Result<Properties> Gateway::ReadConfiguration() {
  WEIR_TRY(OpenSession());
  WEIR_ASSIGN(const Json answer, Send({.url = session_url_}));
  Properties configuration;
  for (const auto& [key, value] : JsonAt(answer, "/properties").items()) {
    configuration[key] = TextAt(value, "");
  }
  return configuration;
}

Result<Gateway::Rows> Gateway::FetchRows(const std::string& operation_url,
                                         std::chrono::milliseconds patience) {
  const Clock::time_point deadline = Clock::now() + patience;
  Backoff backoff(10ms, 200ms);
  Rows rows;
  for (int page = 0; Clock::now() < deadline;) {
    WEIR_ASSIGN(const Json answer, Send({.url = fmt::format("{}/result/{}", operation_url, page)}));
    const std::string kind = TextAt(answer, "/resultType");
    if (kind == "NOT_READY") {
      std::this_thread::sleep_for(backoff.NextPause());
      continue;
    }
    if (kind != "PAYLOAD" && kind != "EOS") return NoGateway("it gives no result");
    for (const Json& row : JsonAt(answer, "/results/data")) {
      rows.emplace_back();
      for (const Json& field : JsonAt(row, "/fields")) rows.back().push_back(TextAt(field, ""));
    }
    if (kind == "EOS") return rows;
    ++page;
  }
  // The statement would hold up all others of its session.
  CloseSession();
  return Fail(ErrorKind::kUnavailable, "flink-unavailable",
              fmt::format("{} has not finished a statement in {}", name_, FormatDuration(patience)),
              "see the gateway's log");
}

Result<Gateway::Rows> Gateway::Execute(const std::string& statement, const Properties& options,
                                       std::chrono::milliseconds patience) {
  WEIR_TRY(OpenSession());
  const Json body = {{"statement", statement}, {"executionConfig", options}};
  WEIR_ASSIGN(const Json answer, Send({.url = session_url_ + "/statements", .body = ToBody(body)}));
  const std::string handle = TextAt(answer, "/operationHandle");
  if (!IsUrlName(handle)) return NoGateway("it takes no statement");
  const std::string operation_url = session_url_ + "/operations/" + PercentEncode(handle);
  Result<Rows> rows = FetchRows(operation_url, patience);
  if (rows || rows.error().kind != ErrorKind::kUnavailable) {
    // A session keeps every operation until then, and one that follows a job lasts for months.
    std::ignore =
        http_.Send({.url = operation_url + "/close", .deadlines = kToClose, .deletes = true});
  }
  return rows;
}

}  // namespace weir::deploy
