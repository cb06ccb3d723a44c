#pragma once

#include <vector>

#include "weir/plan/diff/change.h"
#include "weir/plan/plan.h"

namespace weir::diff {

/// What changed in the SQL that only Flink runs, if either has such, or else in what it reads and
/// fills. Its layout does not count.
std::vector<Change> CompareQueries(const Plan& before, const Plan& after);

}  // namespace weir::diff
