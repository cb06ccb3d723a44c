#pragma once

#include <optional>
#include <string>
#include <vector>

#include "weir/iceberg/metadata.h"

namespace weir::iceberg {

/// The spec that `terms` ask for, over the table's `schema` as it is to be; nothing if that is the
/// default already, or is refused. A field that an earlier spec has keeps its id.
std::optional<PartitionSpec> EvolveSpec(const std::vector<PartitionTerm>& terms,
                                        const TableMetadata& table, const Schema& schema,
                                        std::vector<std::string>& refusals);

/// Its fields as a file would list them: `day(created_at)`.
std::vector<std::string> DescribeSpec(const PartitionSpec& spec, const Schema& schema);

/// Whether the files of either belong to the other too.
bool SamePartitions(const PartitionSpec& left, const PartitionSpec& right);

/// What the table's metadata calls the first transform of `spec` that weir cannot apply.
std::optional<std::string> FindUnknownTransform(const PartitionSpec& spec,
                                                const TableMetadata& table);

}  // namespace weir::iceberg
