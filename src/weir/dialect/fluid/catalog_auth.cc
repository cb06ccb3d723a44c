#include "weir/dialect/fluid/catalog_auth.h"

#include <fmt/format.h>

#include <optional>
#include <string>
#include <utility>

#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/document/placeholders.h"

namespace weir::fluid {
namespace {

/// Sets the property `name` to the value of the environment variable that `variable` names.
void AddSecret(SettingsReader& reader, const Node& variable, const std::string& name,
               Properties& properties) {
  if (std::optional<std::string> secret = ReadVariable(variable.text)) {
    RegisterSecret(*secret);
    properties[name] = *std::move(secret);
    return;
  }
  if (reader.leaves_secrets()) return;
  reader.AddFault(
      reader.opens_target(), variable, "unset-variable",
      fmt::format("the catalog's {} is in the environment variable {}, which is not set", name,
                  Printable(variable.text)));
}

}  // namespace

Properties ReadCatalogAuth(SettingsReader& reader, const Node& auth) {
  Properties properties;
  if (reader.Members(auth).empty()) return properties;
  if (auth["type"].text == "bearer" && auth["tokenEnv"].is_string()) {
    AddSecret(reader, auth["tokenEnv"], "token", properties);
  } else if (auth["type"].text == "oauth2" && auth["credentialEnv"].is_string()) {
    reader.CheckKeys(auth,
                     {"type", "credentialEnv", "oauth2ServerUri", "scope", "audience", "resource"});
    AddSecret(reader, auth["credentialEnv"], "credential", properties);
    for (const auto& [key, name] : {std::pair("oauth2ServerUri", "oauth2-server-uri"),
                                    {"scope", "scope"},
                                    {"audience", "audience"},
                                    {"resource", "resource"}}) {
      if (auth[key].exists()) properties[name] = reader.Text(auth[key], reader.opens_target());
    }
  } else {
    reader.AddError(
        auth, "bad-setting",
        "'catalogAuth' needs type: bearer, and 'tokenEnv'; or type: oauth2, and 'credentialEnv'",
        "each names an environment variable, which holds the token, or ID:SECRET");
  }
  return properties;
}

}  // namespace weir::fluid
