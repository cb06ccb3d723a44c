#pragma once

#include "weir/model/catalog.h"
#include "weir/model/dataset.h"

namespace weir::odcs {

/// A streamt project, whose types are Flink's. Only the scalars that streamt knows get a kind.
Catalog FromStreamt(const DatasetProject& project);

}  // namespace weir::odcs
