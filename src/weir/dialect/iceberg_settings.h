#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"
#include "weir/model/pipeline.h"

// How an Iceberg table is laid out and kept, which contracts and pipeline files spell alike.

namespace weir {

/// Sets in `table` those of `partition_by`, `deletes`, `evolve` and `upkeep` that `settings` has.
void ReadIcebergSettings(SettingsReader& reader, const Node& settings, IcebergSinkSpec& table);

/// A list such as `[country, "day(created_at)"]`. Nothing if it is absent.
std::optional<std::vector<PartitionTerm>> ReadPartitionTerms(SettingsReader& reader,
                                                             const Node& list);
/// `node` takes the blame for a wrong one.
std::optional<PartitionTerm> ReadPartitionTerm(SettingsReader& reader, const Node& node,
                                               const Written& term);

/// A whole number from 1 to `most`.
std::optional<std::int64_t> ReadPositive(SettingsReader& reader, const Node& node,
                                         std::int64_t most);

}  // namespace weir
