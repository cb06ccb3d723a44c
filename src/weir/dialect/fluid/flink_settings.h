#pragma once

#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"
#include "weir/model/pipeline.h"

namespace weir::fluid {

/// Reads `parameters.flink` of `build` into `pipeline.flink`, once the rest of `pipeline` has been
/// read, and refuses a contract whose form Flink cannot run.
void ReadFlinkSettings(SettingsReader& reader, const Node& build, const Node& expose,
                       Pipeline& pipeline);

}  // namespace weir::fluid
