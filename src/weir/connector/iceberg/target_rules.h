#pragma once

#include <string>
#include <string_view>

#include "weir/base/result.h"
#include "weir/connector/sink.h"
#include "weir/iceberg/evolution.h"
#include "weir/model/pipeline.h"

// What a file asks of an Iceberg table, and which tables weir can write. Nothing is contacted.

namespace weir {

/// Returns the table properties to store.
Result<Properties> CheckTargetSettings(const IcebergSinkSpec& spec);
Result<Properties> CheckTableProperties(Properties requested);
iceberg::Layout LayoutOf(const SinkSpec& sink, const IcebergSinkSpec& spec);

Status CheckFormatVersion(const iceberg::TableMetadata& table, std::string_view description);
/// A keyed run also deletes from the files of earlier specs.
Status CheckTransforms(const iceberg::TableMetadata& table, bool is_keyed,
                       std::string_view description);

/// What to do about a table whose evolution is refused.
std::string SuggestFit(iceberg::Layout layout, const iceberg::TableMetadata& table);

void SetDifferingProperties(const Properties& wanted, const Properties& stored,
                            iceberg::Evolution& evolution);

TargetOutlook OutlookOfNewTable(const iceberg::Layout& layout, const Properties& properties);

/// Whether a run does the upkeep of a table with these properties.
bool IsTended(const UpkeepSpec& upkeep, const Properties& properties);

}  // namespace weir
