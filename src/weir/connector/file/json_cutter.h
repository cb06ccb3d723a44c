#pragma once

#include <memory>

#include "weir/base/result.h"
#include "weir/connector/file/cutter.h"

namespace weir::file {

/// Cuts JSON lines, an array or pretty-printed records, whichever the input's first lines show.
Result<std::unique_ptr<Cutter>> OpenJsonCutter(const Input& input);

}  // namespace weir::file
