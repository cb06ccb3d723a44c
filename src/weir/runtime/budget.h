#pragma once

#include <cstdint>
#include <optional>

#include "weir/base/result.h"
#include "weir/model/pipeline.h"

namespace weir {

/// How many workers a run has, and what each may hold.
struct Budget {
  int workers = 1;
  std::int64_t reader_bytes = 0;
  std::int64_t writer_bytes = 0;
  /// For the sink's index of keys. Absent if it has none, or the memory has no limit.
  std::optional<std::int64_t> key_bytes;
};

/// For one of `pipelines` that run side by side. Fails if the memory limit is too small for the
/// threads that were asked for.
Result<Budget> DivideBudget(const RunSettings& settings, int cores, int pipelines = 1,
                            bool indexes_keys = false);

}  // namespace weir
