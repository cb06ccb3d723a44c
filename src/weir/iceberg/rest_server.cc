#include "weir/iceberg/rest_server.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/iceberg/json.h"

namespace weir::iceberg {
namespace {

using Clock = std::chrono::steady_clock;

/// How long one call may wait in all.
constexpr std::chrono::seconds kPatience(5);
constexpr std::chrono::seconds kLongestPause = std::chrono::minutes(5);

/// The reason in an error of Iceberg, OAuth2 or AWS; empty if `body` is none of those.
std::string ReasonIn(const Json& body) {
  const auto text = [](const Json& object, std::string_view key) {
    const Json member = MemberOr<Json>(object, key);
    return member.is_string() ? member.get<std::string>() : "";
  };
  if (const std::string code = text(body, "error"); !code.empty()) {
    const std::string description = text(body, "error_description");
    return description.empty() ? code : fmt::format("{} ({})", code, description);
  }
  return text(MemberOr<Json>(body, "error", body), "message");
}

}  // namespace

RestServer::RestServer(std::string_view role, std::string_view uri)
    : name_(fmt::format("the {} at {}", role, Printable(WithoutUserInfo(uri)))), http_(name_) {}

Result<HttpResponse> RestServer::Send(const HttpRequest& request) {
  const Clock::time_point deadline = Clock::now() + kPatience;
  if (paused_until_ > deadline) {
    const auto left = std::chrono::ceil<std::chrono::seconds>(paused_until_ - Clock::now());
    return Fail(ErrorKind::kUnavailable, "catalog-unavailable",
                fmt::format("{} has asked for a pause, of {} more", name_, FormatDuration(left)),
                "try again after that");
  }
  while (true) {
    std::this_thread::sleep_until(paused_until_);
    WEIR_ASSIGN(HttpResponse response, http_.Send(request));
    if (!response.is_outage() || response.retry_after.count() <= 0) return response;
    paused_until_ = Clock::now() + std::min(response.retry_after, kLongestPause);
    // After a 503 a commit may have landed, and a second one would be told of a conflict.
    const bool changed_nothing = !request.body || response.status == 429;
    if (!changed_nothing || paused_until_ > deadline) return response;
  }
}

std::string RestServer::Answered(const HttpResponse& response) const {
  const std::string reason =
      ReasonIn(Json::parse(response.body, nullptr, /*allow_exceptions=*/false));
  // Masked before it is cut, since a part of a secret would not be recognised.
  const std::string text = MaskSecrets(reason.empty() ? Trim(response.body) : reason);
  return fmt::format("{} answered {}{}{}", name_, response.status, text.empty() ? "" : ": ",
                     Printable(text, reason.empty() ? 100 : 500));
}

std::string WithoutUserInfo(std::string_view uri) {
  const std::size_t scheme_end = uri.find("://");
  const std::size_t host = scheme_end == std::string_view::npos ? 0 : scheme_end + 3;
  const std::size_t at = uri.substr(0, uri.find('/', host)).rfind('@');
  if (at == std::string_view::npos) return std::string(uri);
  return fmt::format("{}{}", uri.substr(0, host), uri.substr(at + 1));
}

bool IsHttpUri(std::string_view uri) {
  const std::string lowercase = Lowercase(uri);
  return lowercase.starts_with("http://") || lowercase.starts_with("https://");
}

}  // namespace weir::iceberg
