#pragma once

#include <vector>

#include "weir/plan/diff.h"

namespace weir::diff {

/// The differences between two versions of one output. They do not name it.
std::vector<Change> CompareOutput(const Outline& before, const Outline& after);

}  // namespace weir::diff
