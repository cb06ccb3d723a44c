#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string_view>

#include "weir/base/result.h"
#include "weir/iceberg/metadata.h"

// A table's schemas and partition specs, as its metadata holds them.

namespace weir::iceberg {

/// Partition field ids count from 1000.
inline constexpr int kNoPartitionId = 999;

/// Sets the schema, the specs and their ids. Throws nlohmann::json::exception if a member is
/// missing or has the wrong type.
Status ReadLayout(const nlohmann::json& document, std::string_view what, TableMetadata& table);

/// The top-level column that is or holds the field `id`, with no other field in its structs, from
/// the newest schema that has it. Nothing if none does.
Result<std::optional<Field>> ColumnWithOnly(const TableMetadata& table, int id);

nlohmann::json SpecFieldsToJson(const PartitionSpec& spec);

/// It puts all rows in one partition: it has no fields, or only void ones.
bool IsUnpartitioned(const PartitionSpec& spec);

}  // namespace weir::iceberg
