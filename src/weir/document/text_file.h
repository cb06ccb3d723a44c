#pragma once

#include <string>

#include "weir/base/limits.h"
#include "weir/base/result.h"

namespace weir {

/// A file that a user wrote, in UTF-8 or UTF-16, as valid UTF-8 with no byte order mark.
Result<std::string> ReadTextFile(const std::string& path);

}  // namespace weir
