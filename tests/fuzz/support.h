#pragma once

#include <fmt/format.h>

#include <cstdlib>
#include <string_view>
#include <utility>

#include "weir/base/result.h"

namespace weir::fuzz {

/// Makes a finding of the input unless the property `holds`.
inline void Require(bool holds, std::string_view property, std::string_view detail = {}) {
  if (holds) return;
  fmt::println(stderr, "It does not hold that {}. {}", property, detail);
  std::abort();
}

template <typename T>
T Checked(Result<T> result) {
  if (!result) Require(false, "the call succeeds", result.error().message);
  return *std::move(result);
}

/// Takes what precedes the first zero byte, and that byte, from the front of `bytes`.
inline std::string_view TakePart(std::string_view& bytes) {
  const std::string_view part = bytes.substr(0, bytes.find('\0'));
  bytes.remove_prefix(part.size() < bytes.size() ? part.size() + 1 : part.size());
  return part;
}

}  // namespace weir::fuzz
