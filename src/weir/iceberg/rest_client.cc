#include "weir/iceberg/rest_client.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "weir/base/log.h"
#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/iceberg/catalog_properties.h"
#include "weir/iceberg/json.h"

namespace weir::iceberg {
namespace {

/// What catalogs answer that cannot vend credentials, or not to this client.
bool MayRefuseToVend(const HttpResponse& response) {
  return response.status == 400 || response.status == 403 || response.status == 406 ||
         response.status == 422 || response.status == 501;
}

}  // namespace

RestClient::RestClient(std::string_view uri, std::string warehouse, Properties properties)
    : uri_(WithoutTrailingSlashes(uri)),
      warehouse_(std::move(warehouse)),
      own_(std::move(properties)),
      properties_(own_),
      server_("catalog", uri_),
      auth_(uri_, own_) {
  if (KeysIn(own_, "s3.")) may_ask_for_keys_ = false;
}

Status RestClient::Configure() {
  if (configured_) return {};
  RestRequest request;
  request.url = uri_ + "/v1/config";
  if (!warehouse_.empty()) request.url += "?warehouse=" + PercentEncode(warehouse_);
  WEIR_ASSIGN(HttpResponse response, Send(request));
  const Json config = Json::parse(response.body, nullptr, /*allow_exceptions=*/false);
  if (!response.succeeded() || !config.is_object()) {
    // A configuration that was cut short may hold secrets.
    if (response.succeeded() && response.body.starts_with('{')) response.body = "broken JSON";
    std::unexpected<Error> refusal = Refusal(response, "get /v1/config");
    if (refusal.error().hint.empty()) {
      refusal.error().hint =
          "check the warehouse, and that the uri is that of an Iceberg REST "
          "catalog, up to but without /v1";
    }
    return refusal;
  }
  const Properties overrides = PropertiesIn(MemberOr<Json>(config, "overrides"));
  if (overrides.contains("uri")) MoveTo(overrides.at("uri"));
  properties_ = Overlay(Overlay(PropertiesIn(MemberOr<Json>(config, "defaults")), own_), overrides);
  RegisterSecrets(properties_);
  if (const std::string token = ValueOf(properties_, "token"); token != ValueOf(own_, "token")) {
    auth_.UseToken(token);
  }
  for (const Json& endpoint : MemberOr<Json>(config, "endpoints")) {
    if (endpoint.is_string()) endpoints_.insert(endpoint.get<std::string>());
  }
  configured_ = true;
  return {};
}

void RestClient::MoveTo(const std::string& uri) {
  const bool has_secrets = auth_.has_credentials() ||
                           std::ranges::any_of(std::views::keys(HeadersIn(own_)), NamesSecret);
  if (has_secrets && !IsSameOrigin(uri, uri_)) {
    Log(LogLevel::kWarning,
        fmt::format("{} sends its clients to {}, which now gets its credentials", name(),
                    Printable(WithoutUserInfo(uri))));
  }
  uri_ = WithoutTrailingSlashes(uri);
}

Result<HttpResponse> RestClient::Send(const RestRequest& request) {
  const std::scoped_lock lock(mutex_);
  const bool asks_for_keys = request.yields_table && may_ask_for_keys_ != false &&
                             !HeadersIn(properties_).contains(kDelegationHeader);
  WEIR_ASSIGN(HttpResponse response, SendWithRenewal(request, asks_for_keys));
  if (!asks_for_keys || may_ask_for_keys_.has_value()) return response;
  if (response.succeeded()) may_ask_for_keys_ = true;
  if (!MayRefuseToVend(response)) return response;
  WEIR_ASSIGN(response, SendWithRenewal(request, /*asks_for_keys=*/false));
  if (response.succeeded()) may_ask_for_keys_ = false;
  return response;
}

Result<HttpResponse> RestClient::SendWithRenewal(const RestRequest& request, bool asks_for_keys) {
  WEIR_ASSIGN(HttpResponse response, SendOnce(request, asks_for_keys));
  if (!RefusesToken(response) || !request.token.empty() || !auth_.Renew()) return response;
  return SendOnce(request, asks_for_keys);
}

Result<HttpResponse> RestClient::SendOnce(const RestRequest& request, bool asks_for_keys) {
  HttpRequest http{.url = request.url,
                   .headers = HeadersIn(properties_),
                   .body = request.body,
                   .deadlines = request.deadlines};
  std::erase_if(http.headers, [](const auto& header) { return header.second.empty(); });
  http.headers.emplace("Accept", "application/json");
  // Glue's configuration names another type, and Iceberg's own clients send this one all the same.
  if (request.body) http.headers["Content-Type"] = "application/json";
  if (asks_for_keys) http.headers[kDelegationHeader] = "vended-credentials";
  if (!request.token.empty()) http.headers["Authorization"] = "Bearer " + request.token;
  WEIR_TRY(auth_.Authorize(http));
  return server_.Send(http);
}

std::string RestClient::NamespacesUrl() const {
  const std::string prefix = WithoutTrailingSlashes(ValueOf(properties_, "prefix"));
  const bool needs_slash = !prefix.empty() && !prefix.starts_with('/');
  return fmt::format("{}/v1{}{}/namespaces", uri_, needs_slash ? "/" : "", prefix);
}

std::string RestClient::NamespaceUrl(std::string_view database) const {
  std::vector<std::string> levels;
  for (const std::string_view level : Split(database, '.')) levels.push_back(PercentEncode(level));
  const std::string separator = ValueOf(properties_, "namespace-separator", "%1F");
  return fmt::format("{}/{}", NamespacesUrl(), fmt::join(levels, separator));
}

std::optional<std::string> RestClient::Resolve(const std::string& endpoint) const {
  if (!IsHttpUri(endpoint)) return uri_ + (endpoint.starts_with('/') ? "" : "/") + endpoint;
  if (IsSameOrigin(endpoint, uri_)) return endpoint;
  return std::nullopt;
}

bool RestClient::Serves(const std::string& endpoint) const {
  return endpoints_.empty() || endpoints_.contains(endpoint);
}

std::unexpected<Error> RestClient::Refusal(const HttpResponse& response,
                                           std::string_view action) const {
  std::string message = fmt::format("cannot {}: {}", action, server_.Answered(response));
  if (response.is_outage()) {
    return Fail(ErrorKind::kUnavailable, "catalog-unavailable", std::move(message),
                "look at the catalog's own log");
  }
  std::string hint;
  if (RefusesToken(response) || response.status == 403) hint = auth_.Hint(response.status);
  if (response.status / 100 == 3) hint = "give the address that the server redirects to";
  return Fail(ErrorKind::kExternal, "catalog-refused", std::move(message), std::move(hint));
}

}  // namespace weir::iceberg
