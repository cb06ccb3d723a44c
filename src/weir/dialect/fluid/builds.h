#pragma once

#include <optional>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/document/node.h"

namespace weir::fluid {

using Nodes = std::vector<const Node*>;

/// Its `build`, and then its `builds`.
Nodes BuildsOf(const Node& contract);

/// The one that `--build` names, or else all.
Result<Nodes> SelectBuilds(const Nodes& builds, const std::optional<std::string>& wanted);

}  // namespace weir::fluid
