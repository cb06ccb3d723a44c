#pragma once

#include "weir/base/diagnostic.h"
#include "weir/model/pipeline.h"

namespace weir {

/// Reports each partition term of an Iceberg target that Iceberg would not take for its outputs.
void CheckPartitions(const SinkSpec& sink, Diagnostics& diagnostics);

}  // namespace weir
