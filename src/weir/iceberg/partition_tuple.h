#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/format/avro/datum.h"
#include "weir/iceberg/partition.h"

// A file's partition values, as a manifest holds them.

namespace weir::iceberg {

/// Whether the type of every field is known, so that a manifest of the spec can be written.
bool HasWritableTuples(const PartitionSpec& spec);

/// The Avro record of a spec that HasWritableTuples().
nlohmann::json TupleSchema(const PartitionSpec& spec);
/// `values` are Normalized().
void AppendTuple(const PartitionSpec& spec, std::span<const PartitionValue> values,
                 std::string& out);
/// The values are Normalized().
Result<std::vector<PartitionValue>> ReadTuple(const PartitionSpec& spec, const avro::Datum& record);

/// The one binary form of a value that may be from before its column was promoted to `type`.
/// Nothing if the bytes are no value of that type.
std::optional<std::string> Normalized(std::string_view value, const Type& type);

/// A decimal's big-endian two's complement, at `width` bytes.
std::string SignExtended(std::string_view value, std::size_t width);

}  // namespace weir::iceberg
