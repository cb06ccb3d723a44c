#include "weir/iceberg/rest_auth.h"

#include <fmt/format.h>

#include <cstdlib>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "weir/base/base64.h"
#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/iceberg/catalog_properties.h"
#include "weir/iceberg/errors.h"

namespace weir::iceberg {
namespace {

using Names = std::initializer_list<const char*>;

std::string AuthType(const Properties& properties) {
  return Lowercase(ValueOf(properties, "rest.auth.type"));
}

bool Signs(const Properties& properties) {
  return FlagOf(properties, "rest.sigv4-enabled").value_or(AuthType(properties) == "sigv4");
}

std::string SigningRegion(const Properties& properties) {
  for (const char* name : {"rest.signing-region", "client.region"}) {
    if (std::string region = ValueOf(properties, name); !region.empty()) return region;
  }
  for (const char* name : {"AWS_REGION", "AWS_DEFAULT_REGION"}) {
    const char* region = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
    if (region != nullptr && *region != '\0') return region;
  }
  return {};
}

/// Fails if one of `names` is set although what it `needs` is not `met`.
Status CheckNeed(const Properties& properties, Names names, bool met, std::string_view needs) {
  for (const char* name : names) {
    if (met || !properties.contains(name)) continue;
    return BadSetting(fmt::format("the catalog property '{}' needs {}", name, needs),
                      "set that, or remove it; docs/catalogs.md has each way to authenticate");
  }
  return {};
}

Status CheckTokenProperties(const Properties& properties) {
  const std::string type = AuthType(properties);
  const bool has_credential = !ValueOf(properties, "credential").empty();
  WEIR_TRY(CheckNeed(properties, {"token", "credential"}, type != "none" && type != "basic",
                     "'rest.auth.type' to be oauth2"));
  WEIR_TRY(CheckNeed(properties, {"credential"}, has_credential, "a value, as ID:SECRET"));
  WEIR_TRY(CheckNeed(properties, {"oauth2-server-uri", "scope", "audience", "resource"},
                     has_credential, "'credential'"));
  WEIR_TRY(CheckNeed(properties, {"token-refresh-enabled"},
                     has_credential || FlagOf(properties, "token-refresh-enabled") == false,
                     "'credential'"));
  WEIR_TRY(CheckNeed(properties, {"rest.auth.type"},
                     type != "oauth2" || has_credential || properties.contains("token"),
                     "'credential' or 'token'"));
  return CheckNeed(properties, {"oauth2-server-uri"},
                   IsHttpUri(ValueOf(properties, "oauth2-server-uri")),
                   "a URL that begins with https:// or http://");
}

Status CheckSigningProperties(const Properties& properties) {
  const Names keys = {"rest.access-key-id", "rest.secret-access-key", "rest.session-token"};
  const bool is_decided = Signs(properties) || properties.contains("rest.sigv4-enabled");
  for (const Names names : {keys, Names{"rest.signing-name", "rest.signing-region"}}) {
    WEIR_TRY(CheckNeed(properties, names, is_decided, "'rest.sigv4-enabled'"));
  }
  WEIR_TRY(CheckNeed(properties, keys, KeysIn(properties, "rest.").has_value(),
                     "both 'rest.access-key-id' and 'rest.secret-access-key'"));
  WEIR_TRY(CheckNeed(properties, {"rest.auth.type"},
                     AuthType(properties) != (Signs(properties) ? "none" : "sigv4"),
                     "'rest.sigv4-enabled' to agree with it"));
  return CheckNeed(properties, {"rest.sigv4-enabled", "rest.auth.type"},
                   !Signs(properties) || !SigningRegion(properties).empty(),
                   "'rest.signing-region'");
}

}  // namespace

Status CheckAuthProperties(const Properties& properties) {
  const std::string type = AuthType(properties);
  if (!type.empty() && type != "none" && type != "basic" && type != "oauth2" && type != "sigv4") {
    return NotSupported(
        fmt::format("the catalog property 'rest.auth.type' is '{}', which is not supported",
                    Printable(ValueOf(properties, "rest.auth.type"))),
        "use none, basic, oauth2 or sigv4");
  }
  const char* user = "rest.auth.basic.username";
  const char* password = "rest.auth.basic.password";
  WEIR_TRY(
      CheckNeed(properties, {user, password}, type == "basic", "'rest.auth.type' to be basic"));
  WEIR_TRY(
      CheckNeed(properties, {"rest.auth.type"},
                type != "basic" || (properties.contains(user) && properties.contains(password)),
                fmt::format("'{}' and '{}'", user, password)));
  WEIR_TRY(CheckTokenProperties(properties));
  return CheckSigningProperties(properties);
}

RestAuth::RestAuth(const std::string& catalog_uri, const Properties& properties)
    : token_(ValueOf(properties, "token")) {
  if (properties.contains("credential")) oauth_.emplace(catalog_uri, properties);
  if (AuthType(properties) == "basic") {
    basic_ = EncodeBase64(ValueOf(properties, "rest.auth.basic.username") + ":" +
                          ValueOf(properties, "rest.auth.basic.password"));
    RegisterSecret(basic_);
  }
  if (Signs(properties)) {
    signing_.emplace();
    signing_->service = ValueOf(properties, "rest.signing-name", "execute-api");
    signing_->region = SigningRegion(properties);
    signing_->keys = KeysIn(properties, "rest.").value_or(AwsKeys());
  }
}

Status RestAuth::Authorize(HttpRequest& request) {
  if (!request.headers.contains("Authorization")) {
    WEIR_ASSIGN(std::string authorization, Authorization());
    if (!authorization.empty()) request.headers["Authorization"] = std::move(authorization);
  }
  if (!signing_) return {};
  // Where Iceberg's Java client puts it, since the signature takes its place.
  if (const auto displaced = request.headers.extract("Authorization")) {
    request.headers["Original-Authorization"] = displaced.mapped();
  }
  request.signing = signing_;
  WEIR_ASSIGN(request.signing->keys, SigningKeys());
  return {};
}

bool RestAuth::Renew() {
  if (!oauth_) return false;
  return !std::exchange(token_, {}).empty() || oauth_->Discard();
}

void RestAuth::UseToken(std::string token) { token_ = std::move(token); }

std::string RestAuth::Hint(int status) const {
  if (signing_) {
    return "check the AWS keys and what they are allowed, the machine's clock, and the catalog "
           "properties 'rest.signing-name' and 'rest.signing-region'";
  }
  if (oauth_) {
    return "check the catalog properties 'scope', 'audience' and 'token-refresh-enabled', and what "
           "the catalog lets the client of 'credential' do";
  }
  if (!basic_.empty()) return "check the user and password, and what the catalog lets them do";
  if (status == 403) return "check the catalog property 'token', and what the catalog lets it do";
  return "set the catalog property 'token' to a bearer token that is still valid, or 'credential' "
         "to have weir renew it";
}

bool RestAuth::has_credentials() const {
  return !token_.empty() || !basic_.empty() || oauth_ || signing_;
}

Result<std::string> RestAuth::Authorization() {
  if (!token_.empty()) return "Bearer " + token_;
  if (!oauth_) return basic_.empty() ? "" : "Basic " + basic_;
  WEIR_ASSIGN(const std::string token, oauth_->Token());
  return "Bearer " + token;
}

Result<AwsKeys> RestAuth::SigningKeys() {
  if (!signing_->keys.id.empty()) return signing_->keys;
  WEIR_ASSIGN(std::optional<AwsKeys> keys, chain_.Keys());
  if (keys) {
    chain_had_keys_ = true;
    return *std::move(keys);
  }
  // A chain that had keys is waiting for the service that renews them.
  return Fail(chain_had_keys_ ? ErrorKind::kUnavailable : ErrorKind::kInvalid, "aws-keys-missing",
              "found no AWS keys with which to sign the catalog's requests",
              "set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or the catalog "
              "properties 'rest.access-key-id' and 'rest.secret-access-key'");
}

}  // namespace weir::iceberg
