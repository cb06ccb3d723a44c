#include "weir/dialect/secret_reference.h"

#include <algorithm>

#include "weir/base/secrets.h"
#include "weir/document/placeholders.h"

namespace weir {

bool IsSecretVariable(std::string name) {
  std::ranges::replace(name, '_', '-');
  return NamesSecret(name);
}

std::optional<std::string> SecretVariableOf(const Node& setting) {
  if (!IsPlaceholder(setting.text)) return std::nullopt;
  std::string variable = PlaceholderVariables(setting.text).front();
  const bool is_login = setting.key.ends_with("username") || setting.key.ends_with("access-key-id");
  if (!is_login && !NamesSecret(setting.key) && !IsSecretVariable(variable)) return std::nullopt;
  return variable;
}

}  // namespace weir
