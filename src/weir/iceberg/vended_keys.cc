#include "weir/iceberg/vended_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "weir/base/text.h"
#include "weir/iceberg/catalog_properties.h"
#include "weir/iceberg/json.h"

namespace weir::iceberg {
namespace {

/// Keeps a catalog that is down, or whose clock is behind, from being asked at every request.
constexpr std::chrono::seconds kShortestInterval(1);

}  // namespace

Properties TableConfig(const Json& answer, const std::string& location) {
  Properties best;
  std::size_t longest = 0;
  for (const Json& credential : MemberOr<Json>(answer, "storage-credentials")) {
    const auto prefix = credential.at("prefix").get<std::string>();
    Properties config = PropertiesIn(credential.at("config"));
    if (prefix.size() >= longest && (location + "/").starts_with(prefix)) {
      longest = prefix.size();
      best = std::move(config);
    }
  }
  return Overlay(PropertiesIn(MemberOr<Json>(answer, "config")), std::move(best));
}

VendedKeys::VendedKeys(std::shared_ptr<RestClient> client, std::string table_url)
    : client_(std::move(client)), table_url_(std::move(table_url)) {}

void VendedKeys::Replace(Properties config, std::string location) {
  const std::scoped_lock lock(mutex_);
  location_ = std::move(location);
  Take(std::move(config));
}

AwsKeys VendedKeys::Current() {
  const std::scoped_lock lock(mutex_);
  if (WallNow() >= renewal_ && Clock::now() >= refreshed_ + kShortestInterval) Refresh();
  return KeysIn(config_, "s3.").value_or(AwsKeys());
}

bool VendedKeys::Renew() {
  const Clock::time_point refused = Clock::now();
  const std::scoped_lock lock(mutex_);
  // Threads that are refused together share one renewal.
  if (refused >= (failure_ ? refreshed_ + kShortestInterval : refreshed_)) Refresh();
  return !failure_;
}

std::optional<Error> VendedKeys::Failure() {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

void VendedKeys::Take(Properties config) {
  config_ = std::move(config);
  const std::int64_t millis =
      ParseInt64(ValueOf(config_, "s3.session-token-expires-at-ms")).value_or(0);
  expiry_ = millis > 0 ? WallTime(std::chrono::milliseconds(millis)) : WallTime::max();
  renewal_ = RenewalTime(expiry_);
  failure_.reset();
}

void VendedKeys::Refresh() {
  Result<Properties> config = FetchConfig();
  refreshed_ = Clock::now();
  if (config) {
    Take(Overlay(config_, *std::move(config)));
  } else {
    failure_ = std::move(config).error();
    renewal_ = RenewalTime(expiry_);
  }
}

Result<Properties> VendedKeys::FetchConfig() {
  const Properties all = Overlay(client_->properties(), config_);
  const std::string endpoint = ValueOf(all, "client.refresh-credentials-endpoint");
  const std::optional<std::string> url = client_->Resolve(endpoint);
  if (!endpoint.empty() && url && FlagOf(all, "client.refresh-credentials-enabled") != false) {
    const RestRequest request{.url = *url, .token = ValueOf(config_, "token")};
    Result<Properties> config = Ask(request);
    if (config || config.error().code == "http-unreachable") return config;
  }
  const RestRequest reload{.url = table_url_, .yields_table = true};
  return Ask(reload);
}

Result<Properties> VendedKeys::Ask(const RestRequest& request) {
  WEIR_ASSIGN(const HttpResponse response, client_->Send(request));
  if (!response.succeeded()) return client_->Refusal(response, "renew the table's S3 keys");
  return ReadJson("the answer of " + client_->name(), [&]() -> Result<Properties> {
    Properties config =
        TableConfig(Json::parse(response.body, nullptr, /*allow_exceptions=*/false), location_);
    if (KeysIn(config, "s3.")) return config;
    return Fail(ErrorKind::kExternal, "catalog-refused",
                fmt::format("cannot renew the table's S3 keys: {} sent none", client_->name()),
                "check that the catalog still vends credentials for the table");
  });
}

}  // namespace weir::iceberg
