#pragma once

#include "weir/base/diagnostic.h"
#include "weir/model/catalog.h"

namespace weir::odcs {

/// Checks each flow, and gives its two entries what the plan knows: the columns and keys that were
/// not spelt out, and each output's source path.
void TraceLineage(Catalog& catalog, Diagnostics& diagnostics);

}  // namespace weir::odcs
