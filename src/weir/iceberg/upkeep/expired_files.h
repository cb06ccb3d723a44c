#pragma once

#include <span>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/catalog.h"
#include "weir/iceberg/upkeep/policy.h"

namespace weir::iceberg {

/// The URIs of the files in the table's folders that `expired` reach, and its other snapshots do
/// not. Each precedes the file that names it, so an interrupted removal can be taken up again. It
/// reads only the manifests that have changed since those snapshots.
Result<std::vector<std::string>> FindExpiredFiles(const Table& table,
                                                  std::span<const Snapshot> expired,
                                                  const UpkeepPolicy& policy);

}  // namespace weir::iceberg
