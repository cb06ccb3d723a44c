#pragma once

#include "weir/base/diagnostic.h"
#include "weir/model/pipeline.h"

// The table properties that a file asks for. Values with unset placeholders are passed over.

namespace weir::cli {

/// Of the values that are stored, but that upkeep cannot read.
void WarnOfUnreadableProperties(const SinkSpec& sink, Diagnostics& diagnostics);

/// Of what a command that opens the table would refuse.
void WarnOfRefusedProperties(const SinkSpec& sink, Diagnostics& diagnostics);

}  // namespace weir::cli
