#pragma once

#include <string_view>

namespace weir::odcs {

/// The JSON Schema of ODCS 3.1.0, less its annotations. The build generates the definition.
std::string_view OfficialSchema();

}  // namespace weir::odcs
