#pragma once

#include <optional>

#include "weir/dialect/sql/tokens.h"
#include "weir/model/type.h"

namespace weir::sql {

/// A type by Flink's name and with Flink's defaults. Nothing if a mapping's cast to it would mean
/// another thing, as with VARCHAR(5), to which Flink cuts a text short.
std::optional<Type> ParseCastType(Cursor& cursor);

}  // namespace weir::sql
