#include "weir/dialect/fluid/flink_secrets.h"

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "weir/base/secrets.h"
#include "weir/dialect/secret_reference.h"
#include "weir/document/placeholders.h"
#include "weir/document/regex.h"
#include "weir/model/identifier.h"

namespace weir::fluid {
namespace {

/// Which of Flink's clients is given a value. Each has its own way to name a variable.
enum class Client : std::uint8_t { kNone, kKafka, kCatalog };

/// Refuses the values, at and below `node`, that cannot be written out as they are.
void CheckPublic(SettingsReader& reader, const Node& node, Client client) {
  static const Regex login(R"((?i)https?://[^/?#]*@|://[^/?#@:]*:[^/?#]*@)");
  for (const Node& child : node.children) CheckPublic(reader, child, client);
  const std::string name = node.key.empty() ? "a list" : Quoted(node.key);
  const std::string hint =
      "only a property of the Kafka client or the catalog can hold a secret, and its whole value "
      "must be one placeholder, such as \"${NAME}\", which Flink then reads itself";
  if (NamesSecret(node.key) && !node.text.empty() &&
      KindOfPlainScalar(node.text) != NodeKind::kBoolean) {
    reader.Refuse(node, fmt::format("on Flink, a secret written into {}", name), hint);
  }
  for (const std::string& variable : PlaceholderVariables(node.text)) {
    if (!IsSecretVariable(variable)) continue;
    reader.Refuse(node, fmt::format("on Flink, the secret {} within {}", variable, name), hint);
  }
  const Expansion value = ExpandPlaceholders(node.text);
  if (login.Matches(value.text)) {
    reader.Refuse(node, fmt::format("on Flink, a login in the URL of {}", name),
                  "remove it: the URL goes into the job's SQL");
  }
  const bool looks_up = (client != Client::kNone && value.text.contains("${")) ||
                        (client == Client::kCatalog && value.text.starts_with("env:"));
  if (looks_up && value.unset.empty()) {
    reader.AddError(node, "bad-setting",
                    fmt::format("Flink would take the value of {} for a variable's name", name),
                    "remove 'env:' and '${'; a placeholder is written \"${NAME}\"");
  }
}

SecretVariables ReadSecretProperties(SettingsReader& reader, const Node& properties,
                                     Client client) {
  SecretVariables secrets;
  for (const Node& property : properties.members()) {
    if (std::optional<std::string> variable = SecretVariableOf(property)) {
      secrets.emplace(property.key, *std::move(variable));
    } else {
      CheckPublic(reader, property, client);
    }
  }
  return secrets;
}

void RequireHttps(SettingsReader& reader, const Node& url) {
  static const Regex safe(
      R"((?i)\A(?:https://[^/]|http://(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?(?:/|\z)))");
  if (safe.Matches(reader.Text(url, true))) return;
  reader.AddError(url, "bad-setting",
                  fmt::format("{} must be an https:// URL, since 'catalogAuth' sends it a secret",
                              Quoted(url.key)),
                  "plain http:// will do only for localhost");
}

std::string ReadVariableName(SettingsReader& reader, const Node& node) {
  if (IsIdentifier(node.text)) return node.text;
  // It may be the secret itself.
  if (!HasPlaceholder(node.text)) RegisterSecret(node.text);
  reader.AddError(node, "bad-setting", Quoted(node.key) + " is not the name of a variable",
                  "give only the name, such as CATALOG_TOKEN");
  return {};
}

/// ReadCatalogAuth has reported one that is of neither type.
void ReadAuth(SettingsReader& reader, const Node& auth, const Node& catalog_uri,
              SecretVariables& secrets) {
  if (auth["type"].text == "bearer" && auth["tokenEnv"].is_string()) {
    reader.CheckKeys(auth, {"type", "tokenEnv"});
    secrets.emplace("token", ReadVariableName(reader, auth["tokenEnv"]));
  } else if (auth["type"].text == "oauth2" && auth["credentialEnv"].is_string()) {
    secrets.emplace("credential", ReadVariableName(reader, auth["credentialEnv"]));
    reader.Require(auth, "oauth2ServerUri", true, "give the URL that issues tokens");
    reader.Require(auth, "scope", true, "give the scope to ask for, such as catalog");
    RequireHttps(reader, auth["oauth2ServerUri"]);
  } else {
    reader.AddError(auth, "bad-setting", "'catalogAuth' needs type: bearer, or type: oauth2");
    return;
  }
  CheckPublic(reader, auth, Client::kCatalog);
  RequireHttps(reader, catalog_uri);
}

}  // namespace

void ReadFlinkSecrets(SettingsReader& reader, const Node& parameters, const Node& binding,
                      FlinkSpec& spec) {
  const Node& flink = parameters["flink"];
  const Node& own = parameters["weir"];
  const Node& catalog = own["iceberg"]["catalog_properties"];
  spec.kafka_secrets = ReadSecretProperties(reader, own["kafka"]["properties"], Client::kKafka);
  spec.catalog_secrets = ReadSecretProperties(reader, catalog, Client::kCatalog);
  if (catalog["token"].exists() || catalog["credential"].exists()) {
    reader.WarnNoEffect(flink["catalogAuth"], "beside a login in 'catalog_properties'");
  } else {
    ReadAuth(reader, flink["catalogAuth"], binding["location"]["uri"], spec.catalog_secrets);
  }

  for (const char* key : {"username", "password", "token", "ca_file"}) {
    reader.Refuse(own["registry"][key], fmt::format("on Flink, a registry's '{}'", key),
                  "Flink's Avro format would need the value itself in the job's SQL; use a "
                  "registry that asks for no login and has a certificate that Java trusts");
  }
  for (const Node* node : {&flink["source"], &own["kafka"]["bootstrap_servers"],
                           &own["kafka"]["group_id"], &own["kafka"]["start"]}) {
    CheckPublic(reader, *node, Client::kKafka);
  }
  for (const Node* node : {&flink["catalogProperties"], &binding["location"]["uri"],
                           &binding["location"]["warehouse"]}) {
    CheckPublic(reader, *node, Client::kCatalog);
  }
  for (const Node* node :
       {&flink["deployment"], &own["registry"], &own["iceberg"]["location"],
        &own["iceberg"]["table_properties"], &binding["location"], &binding["icebergConfig"]}) {
    CheckPublic(reader, *node, Client::kNone);
  }
}

}  // namespace weir::fluid
