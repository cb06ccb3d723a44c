#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/catalog.h"
#include "weir/iceberg/upkeep/policy.h"

namespace weir::iceberg {

struct Orphan {
  std::string uri;
  std::int64_t bytes = 0;
};

struct Orphans {
  std::vector<Orphan> old;
  /// How many are spared for their age.
  std::int64_t too_young = 0;
  /// The folders that were not searched, and why, a sentence each.
  std::vector<std::string> passed_over;
};

/// `listed` is all below the table's location, as it was before `table` was loaded. An orphan was
/// last written before `before_millis`. Follows "Orphans" in docs/upkeep.md.
Result<Orphans> FindOrphans(const Table& table, const std::vector<ListedFile>& listed,
                            const UpkeepPolicy& policy, std::int64_t before_millis);

}  // namespace weir::iceberg
