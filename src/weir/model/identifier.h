#pragma once

#include <string_view>

namespace weir {

/// Letters of ASCII, digits and `_`, with no digit first: a name that a mapping's path can reach.
constexpr bool IsIdentifier(std::string_view name) {
  constexpr std::string_view kAllowed =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  return !name.empty() && (name[0] < '0' || name[0] > '9') &&
         name.find_first_not_of(kAllowed) == std::string_view::npos;
}

}  // namespace weir
