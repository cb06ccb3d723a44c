#pragma once

#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"
#include "weir/model/flink.h"
#include "weir/model/pipeline.h"

namespace weir::fluid {

/// Sets the deployment and the tuning of `spec` from a build's `parameters`.
void ReadFlinkDeployment(SettingsReader& reader, const Node& parameters, const Pipeline& pipeline,
                         FlinkSpec& spec);

}  // namespace weir::fluid
