#pragma once

#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"
#include "weir/model/flink.h"

namespace weir::fluid {

/// Sets the secrets of `spec` from a build's `parameters`. Refuses each value there or in `binding`
/// that would put a secret into the job's files, or make Flink look one up.
void ReadFlinkSecrets(SettingsReader& reader, const Node& parameters, const Node& binding,
                      FlinkSpec& spec);

}  // namespace weir::fluid
