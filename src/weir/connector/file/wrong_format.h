#pragma once

#include <string>
#include <string_view>

#include "weir/base/result.h"

namespace weir::file {

/// Refuses an input whose first line shows that all of it is something other than JSON, so that
/// it is not dropped as so many bad records.
Status CheckFirstLine(const std::string& name, std::string_view line);

/// The same for delimited text, whose first line may well begin with the letters of a signature.
Status CheckIsText(const std::string& name, std::string_view line);

/// The error for an input that begins with `head`, and so is not `expected`: "a Parquet file".
[[nodiscard]] std::unexpected<Error> RefuseAs(const std::string& name, std::string_view head,
                                              std::string_view expected);

}  // namespace weir::file
