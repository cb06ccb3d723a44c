#pragma once

#include <optional>

#include "weir/model/pipeline.h"
#include "weir/plan/diff/change.h"

namespace weir::diff {

/// What changed in the SQL that only Flink runs, if either has such. Its layout does not count.
std::optional<Change> CompareQueries(const Pipeline& before, const Pipeline& after);

}  // namespace weir::diff
