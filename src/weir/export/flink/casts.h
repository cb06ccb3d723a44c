#pragma once

#include <optional>

#include "weir/export/flink/value.h"
#include "weir/model/type.h"

namespace weir::flink {

/// Converts a scalar by weir's rules, and fails the job on one that does not convert. Flink's bare
/// CAST would wrap it around, cut it, or make it null. A UUID is its text.
Value Convert(const Value& value, const Type& from, const Type& to,
              std::optional<EpochUnit> unit = std::nullopt);

}  // namespace weir::flink
