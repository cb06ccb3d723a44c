#pragma once

#include <cstddef>
#include <string_view>

namespace weir {

inline constexpr const char* kTopicNameRule =
    "name one topic, in at most 249 letters, digits, '.', '_' and '-'";

/// Whether Kafka allows a topic of that name.
constexpr bool IsTopicName(std::string_view name) {
  constexpr std::size_t kLongest = 249;
  constexpr std::string_view kAllowed =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-";
  return !name.empty() && name.size() <= kLongest && name != "." && name != ".." &&
         name.find_first_not_of(kAllowed) == std::string_view::npos;
}

}  // namespace weir
