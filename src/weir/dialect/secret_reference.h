#pragma once

#include <optional>
#include <string>

#include "weir/document/node.h"

namespace weir {

/// Whether the name of an environment variable, such as `API_TOKEN`, says that it holds a secret.
bool IsSecretVariable(std::string name);

/// The variable that `setting` refers to, if its whole value is one placeholder for a secret or
/// for the name that goes with one. Another program can then read the variable itself.
std::optional<std::string> SecretVariableOf(const Node& setting);

}  // namespace weir
