#pragma once

#include <optional>
#include <string>

#include "weir/dialect/streamt/files.h"
#include "weir/document/node.h"

namespace weir::streamt {

/// Picks the environment, and checks the runtime that is then in force, with its variables.
/// Nothing of a runtime is exported, so nothing of it is returned.
void CheckEnvironment(const Node& project_file, const std::optional<std::string>& flag,
                      ProjectFiles& files);

}  // namespace weir::streamt
