#pragma once

#include <optional>

#include "weir/export/flink/value.h"
#include "weir/model/type.h"

namespace weir::flink {

/// Converts a scalar by weir's rules, and fails the job on one that does not convert. Flink's bare
/// CAST would wrap it around, cut it, or make it null. A UUID is its text here, on both sides.
Value Convert(const Value& value, const Type& from, const Type& to,
              std::optional<EpochUnit> unit = std::nullopt);

/// The 16 bytes that a table stores for a UUID's text.
Value UuidBytes(const Value& text);

}  // namespace weir::flink
