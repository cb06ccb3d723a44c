#pragma once

#include <string>

#include "weir/base/diagnostic.h"
#include "weir/base/result.h"
#include "weir/dialect/load.h"
#include "weir/model/catalog.h"

namespace weir {

/// The sources and outputs of a contract or pipeline file, named as the file writes them: no
/// placeholder is expanded, and no server is asked. Faults and failures are as in LoadJob.
Result<Catalog> LoadCatalog(const std::string& path, const Overrides& overrides,
                            const FieldInference& infer, Diagnostics& diagnostics);

}  // namespace weir
