#pragma once

#include <optional>
#include <string>

#include "weir/base/diagnostic.h"
#include "weir/model/dataset.h"

namespace weir::streamt {

/// Reads the project in `folder`; without `environment`, STREAMT_ENV names it. Faults and notices
/// go to `diagnostics`, under streamt's own codes, and there is no project if one is an error.
std::optional<DatasetProject> LoadProject(const std::string& folder,
                                          const std::optional<std::string>& environment,
                                          Diagnostics& diagnostics);

}  // namespace weir::streamt
