#include "weir/iceberg/catalog_properties.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/iceberg/errors.h"
#include "weir/iceberg/json.h"

namespace weir::iceberg {
namespace {

constexpr std::string_view kHeader = "header.";
constexpr std::array kS3Keys = {"s3.access-key-id", "s3.secret-access-key", "s3.session-token"};
constexpr std::array kRestFlags = {"token-refresh-enabled", "rest.sigv4-enabled",
                                   "s3.remote-signing-enabled"};

std::vector<std::string> StorageProperties() {
  std::vector<std::string> names = {"s3.endpoint", "s3.region", "client.region",
                                    "s3.path-style-access"};
  names.insert(names.end(), kS3Keys.begin(), kS3Keys.end());
  return names;
}

std::vector<std::string> RestProperties() {
  std::vector<std::string> names = StorageProperties();
  names.insert(names.end(), kRestFlags.begin(), kRestFlags.end());
  names.insert(names.end(),
               {"prefix", "namespace-separator", "token", "credential", "oauth2-server-uri",
                "scope", "audience", "resource", "rest.auth.type", "rest.auth.basic.username",
                "rest.auth.basic.password", "rest.signing-name", "rest.signing-region",
                "rest.access-key-id", "rest.secret-access-key", "rest.session-token"});
  return names;
}

std::unexpected<Error> Refuse(std::string_view name, std::string_view reason, std::string hint) {
  if (hint.empty()) hint = "remove it; docs/catalogs.md lists the properties that weir honours";
  return NotSupported(
      fmt::format("the catalog property '{}' is not supported{}", Printable(name), reason),
      std::move(hint));
}

bool AsksForRemoteSigning(const std::string& name, const std::string& value) {
  if (name == "s3.remote-signing-enabled") return Lowercase(value) == "true";
  if (name.starts_with("s3.signer") || name.starts_with("signer.")) return true;
  return Lowercase(name) == Lowercase(fmt::format("{}{}", kHeader, kDelegationHeader)) &&
         value.contains("remote-signing") && !value.contains("vended-credentials");
}

}  // namespace

Status CheckHadoopProperties(const Properties& properties) {
  const std::vector<std::string> known = StorageProperties();
  for (const auto& [name, value] : properties) {
    if (!std::ranges::contains(known, name)) {
      return Refuse(name, " by a local catalog", DidYouMean(name, known));
    }
  }
  return {};
}

Status CheckRestProperties(const Properties& properties) {
  const std::vector<std::string> known = RestProperties();
  for (const auto& [name, value] : properties) {
    if (AsksForRemoteSigning(name, value)) {
      return Refuse(name, ": weir does not use remote signing",
                    "remove it, and have the catalog vend credentials or give weir S3 keys");
    }
    if (!name.starts_with(kHeader) && !std::ranges::contains(known, name)) {
      return Refuse(name, "", DidYouMean(name, known));
    }
    if ((name + value).find_first_of("\r\n") != std::string::npos) {
      return BadSetting(fmt::format("the catalog property '{}' has a line break", Printable(name)),
                        "remove it; a value read from a file often ends in one");
    }
    if (std::ranges::contains(kRestFlags, name) && !FlagOf(properties, name)) {
      return BadSetting(fmt::format("the catalog property '{}' is '{}'", name, Printable(value)),
                        "use true or false");
    }
  }
  return {};
}

void RegisterSecrets(const Properties& properties) {
  for (const auto& [name, value] : properties) {
    if (NamesSecret(name)) RegisterSecret(value);
  }
}

Properties PropertiesIn(const Json& object) {
  Properties properties;
  if (!object.is_object()) return properties;
  for (const auto& [name, value] : object.items()) {
    if (value.is_null()) continue;
    properties[name] = value.is_string() ? value.get<std::string>() : value.dump();
    if (value.is_string() && NamesSecret(name)) RegisterPassingSecret(properties[name]);
  }
  return properties;
}

Properties Overlay(Properties lower, Properties upper) {
  if (upper.contains("s3.access-key-id")) {
    for (const char* name : kS3Keys) lower.erase(name);
    lower.erase("s3.session-token-expires-at-ms");
  }
  upper.merge(lower);
  return upper;
}

std::string ValueOf(const Properties& properties, const std::string& name,
                    const std::string& fallback) {
  const auto found = properties.find(name);
  return found == properties.end() ? fallback : found->second;
}

std::optional<bool> FlagOf(const Properties& properties, const std::string& name) {
  const std::string value = Lowercase(ValueOf(properties, name));
  if (value != "true" && value != "false") return std::nullopt;
  return value == "true";
}

std::optional<AwsKeys> KeysIn(const Properties& properties, const std::string& prefix) {
  AwsKeys keys{.id = ValueOf(properties, prefix + "access-key-id"),
               .secret = ValueOf(properties, prefix + "secret-access-key"),
               .session_token = ValueOf(properties, prefix + "session-token")};
  if (keys.id.empty() || keys.secret.empty()) return std::nullopt;
  return keys;
}

HttpHeaders HeadersIn(const Properties& properties) {
  HttpHeaders headers;
  for (const auto& [name, value] : properties) {
    if (name.starts_with(kHeader)) headers[name.substr(kHeader.size())] = value;
  }
  return headers;
}

Properties StoragePropertiesIn(const Properties& properties) {
  Properties storage;
  for (const std::string& name : StorageProperties()) {
    if (properties.contains(name)) storage[name] = properties.at(name);
  }
  return storage;
}

}  // namespace weir::iceberg
