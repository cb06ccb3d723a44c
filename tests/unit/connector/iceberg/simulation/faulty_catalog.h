#pragma once

#include <functional>
#include <memory>

#include "connector/iceberg/simulation/faults.h"
#include "weir/iceberg/catalog.h"

namespace weir::simulation {

using OnLanding = std::function<void(const iceberg::TableUpdate&)>;

/// `real` and its tables' files, as `process` reaches them through `network`.
std::unique_ptr<iceberg::Catalog> MakeFaultyCatalog(iceberg::Catalog& real, Network& network,
                                                    Process& process, OnLanding on_landing);

}  // namespace weir::simulation
