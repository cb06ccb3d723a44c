#pragma once

#include <string_view>

#include "weir/document/node.h"

namespace weir {

/// The value that a JSON pointer (RFC 6901) names, which may be absent. The pointer is written as
/// in a URI's fragment, where `%25` is a percent sign.
const Node& FollowPointer(const Node& root, std::string_view pointer);

}  // namespace weir
