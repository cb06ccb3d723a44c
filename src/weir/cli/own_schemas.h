#pragma once

#include "weir/base/diagnostic.h"
#include "weir/model/pipeline.h"

namespace weir::cli {

/// Warns of each Avro or Protobuf schema in a format's options that a run could not read.
void WarnOfUnreadableSchemas(const Pipeline& pipeline, Diagnostics& diagnostics);

}  // namespace weir::cli
