#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "weir/base/diagnostic.h"

// The table properties that only upkeep reads. A wrong value in one is no reason to land no rows.

namespace weir::iceberg {

/// A warning, with no place, if upkeep reads this property and cannot read this value.
std::optional<Diagnostic> CheckUpkeepProperty(std::string_view name, std::string_view value);

/// `value` if upkeep can read it or does not need to, and else one on whose account it removes
/// nothing.
std::string_view ReadableValue(std::string_view name, std::string_view value);

/// Logs the warnings of a table's properties, but for those that the file has, and was warned of.
void WarnOfUpkeepProperties(const std::map<std::string, std::string>& stored,
                            const std::map<std::string, std::string>& requested);

}  // namespace weir::iceberg
