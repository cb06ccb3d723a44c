#pragma once

#include <memory>

#include "weir/iceberg/catalog.h"

namespace weir::simulation {

/// One table on an object store, all in memory. Like a REST catalog, it checks only the
/// requirements of a request, so a stale one that meets them lands.
std::unique_ptr<iceberg::Catalog> MakeMemoryCatalog();

}  // namespace weir::simulation
