#pragma once

#include <string>

#include "weir/dialect/load.h"

namespace weir {

/// As LoadJob, for a caller that has read `path` itself: a pipe can be read only once.
Result<Job> LoadJobText(const Result<std::string>& text, const std::string& path,
                        const Overrides& overrides, Needs needs, const FieldInference& infer,
                        Diagnostics& diagnostics);

}  // namespace weir
