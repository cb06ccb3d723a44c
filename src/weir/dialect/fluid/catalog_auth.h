#pragma once

#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"
#include "weir/model/pipeline.h"

namespace weir::fluid {

/// The catalog properties that `parameters.flink.catalogAuth` stands for.
Properties ReadCatalogAuth(SettingsReader& reader, const Node& auth);

}  // namespace weir::fluid
