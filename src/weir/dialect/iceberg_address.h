#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"
#include "weir/model/pipeline.h"

// An Iceberg table has its `catalog`, `uri`, `warehouse`, `database` and `table` in `address`, and
// its `location`, `table_properties` and `catalog_properties` in `settings`. In Glue, `address`
// also has its `region`, `account`, `bucket` and `path`.

namespace weir {

enum class CatalogType : std::uint8_t { kHadoop, kRest, kGlue };

/// The `catalog` in `address`, which is `rest` unless stated.
std::optional<CatalogType> ReadCatalogType(SettingsReader& reader, const Node& address);
IcebergSinkSpec ReadIcebergTable(SettingsReader& reader, std::optional<CatalogType> catalog,
                                 const Node& address, const Node& settings);
/// The table in `--warehouse`.
IcebergSinkSpec ReadStandInTable(SettingsReader& reader, const Node& address, const Node& settings,
                                 const std::string& default_name);

/// Sends the rows of `sink` to such a table.
void ReplaceWithStandIn(IcebergSinkSpec table, SinkSpec& sink);

}  // namespace weir
