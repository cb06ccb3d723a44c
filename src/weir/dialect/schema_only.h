#pragma once

#include <span>
#include <string>
#include <vector>

#include "weir/base/diagnostic.h"
#include "weir/base/result.h"
#include "weir/document/json_schema.h"

namespace weir {

/// What FLUID's JSON Schema finds in a contract and its includes, whether weir could run it or
/// not. Fails only where one of the `PATH=VALUE` in `assignments` is wrong usage.
Result<std::vector<Diagnostic>> CheckSchemaOnly(const std::string& path,
                                                std::span<const std::string> assignments,
                                                Mistyped mistyped);

}  // namespace weir
