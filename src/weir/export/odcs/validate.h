#pragma once

#include <string>
#include <string_view>

#include "weir/base/result.h"
#include "weir/document/node.h"

namespace weir::odcs {

/// Every fault of an export, under streamt's code.
[[nodiscard]] std::unexpected<Error> Invalid(Location location, std::string message,
                                             std::string hint = {});

/// Also if it is not UTF-8.
bool IsBlank(std::string_view text);

/// Against the official schema, and then against what that cannot say: there is an identity and
/// an object, and no name, topic or id is taken twice. Gives the first fault.
Status Validate(const Node& document);

}  // namespace weir::odcs
