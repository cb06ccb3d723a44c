#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "connector/iceberg/simulation/faults.h"
#include "weir/base/result.h"

namespace weir::simulation {

struct Outcome {
  Status verdict;
  /// A line for each request.
  std::vector<std::string> trace;
  Hits hits;
};

/// Two pipelines and `weir maintain` share one table, under faults. The seed decides all of it.
Outcome Simulate(std::uint64_t seed);

}  // namespace weir::simulation
