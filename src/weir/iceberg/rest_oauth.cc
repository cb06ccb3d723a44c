#include "weir/iceberg/rest_oauth.h"

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <utility>

#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/iceberg/catalog_properties.h"
#include "weir/iceberg/json.h"

namespace weir::iceberg {
namespace {

std::string TokenForm(const Properties& properties) {
  const std::string credential = ValueOf(properties, "credential");
  const std::size_t colon = credential.find(':');
  const bool has_id = colon != std::string::npos;
  const std::string secret = has_id ? credential.substr(colon + 1) : credential;
  RegisterSecret(secret);
  RegisterSecret(PercentEncode(secret));

  std::string form = "grant_type=client_credentials";
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) form += fmt::format("&{}={}", name, PercentEncode(value));
  };
  add("client_id", has_id ? credential.substr(0, colon) : "");
  add("client_secret", secret);
  add("scope", ValueOf(properties, "scope", "catalog"));
  add("audience", ValueOf(properties, "audience"));
  add("resource", ValueOf(properties, "resource"));
  return form;
}

HttpRequest TokenRequest(const std::string& catalog_uri, const Properties& properties) {
  HttpRequest request;
  request.url = ValueOf(properties, "oauth2-server-uri",
                        WithoutTrailingSlashes(catalog_uri) + "/v1/oauth/tokens");
  // They may hold the catalog's secrets, and some catalogs choose the realm by them.
  if (IsSameOrigin(request.url, catalog_uri)) request.headers = HeadersIn(properties);
  request.headers["Accept"] = "application/json";
  request.headers["Content-Type"] = "application/x-www-form-urlencoded";
  request.body = TokenForm(properties);
  return request;
}

WallTime ExpiryOf(const Properties& answer, WallTime asked) {
  constexpr std::int64_t kYearSeconds = 365L * 24 * 60 * 60;
  const std::int64_t seconds = ParseInt64(ValueOf(answer, "expires_in")).value_or(0);
  if (seconds <= 0 || seconds > kYearSeconds) return WallTime::max();
  return asked + std::chrono::seconds(seconds);
}

}  // namespace

OAuthTokens::OAuthTokens(const std::string& catalog_uri, const Properties& properties)
    : request_(TokenRequest(catalog_uri, properties)),
      server_("token server", request_.url),
      renews_(FlagOf(properties, "token-refresh-enabled").value_or(true)) {}

Result<std::string> OAuthTokens::Token() {
  if (token_.empty() || (renews_ && WallNow() >= renewal_)) {
    const Status fetched = Fetch();
    // The old one serves for as long as it lasts.
    if (token_.empty() || WallNow() >= expiry_) WEIR_TRY(fetched);
    renewal_ = RenewalTime(expiry_);
  }
  return token_;
}

bool OAuthTokens::Discard() {
  if (renews_) token_.clear();
  return renews_;
}

Status OAuthTokens::Fetch() {
  constexpr std::string_view kHint =
      "check the catalog properties 'credential' (ID:SECRET), 'oauth2-server-uri' and 'scope'";
  const WallTime asked = WallNow();
  WEIR_ASSIGN(const HttpResponse response, server_.Send(request_));
  if (!response.succeeded()) {
    std::string message = "cannot get a token: " + server_.Answered(response);
    if (response.is_outage()) {
      return Fail(ErrorKind::kUnavailable, "token-unavailable", std::move(message),
                  "look at the token server's own log");
    }
    return Fail(ErrorKind::kExternal, "token-refused", std::move(message), std::string(kHint));
  }
  const Properties answer =
      PropertiesIn(Json::parse(response.body, nullptr, /*allow_exceptions=*/false));
  std::string token = ValueOf(answer, "access_token");
  RegisterPassingSecret(token);
  if (token.empty() || Lowercase(ValueOf(answer, "token_type", "bearer")) != "bearer") {
    // What it sent is not shown, since a token may be in it.
    return Fail(ErrorKind::kExternal, "token-refused",
                fmt::format("cannot get a token: {} sent no bearer token", server_.name()),
                std::string(kHint));
  }
  token_ = std::move(token);
  expiry_ = ExpiryOf(answer, asked);
  return {};
}

}  // namespace weir::iceberg
