#pragma once

#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"
#include "weir/model/iceberg.h"

namespace weir::fluid {

/// Gives `table` the partitions, evolution and upkeep that `expose` asks for in FLUID's words, and
/// over those the ones in `own`, which is `parameters.weir.iceberg`.
void ReadTableSettings(SettingsReader& reader, const Node& expose, const Node& own,
                       IcebergSinkSpec& table);

/// For an expose that is no Iceberg table.
void RefuseTableSettings(SettingsReader& reader, const Node& expose);

}  // namespace weir::fluid
