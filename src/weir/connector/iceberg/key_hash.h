#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "weir/columnar/navigate.h"

namespace weir {

/// Stands for a key. It is never stored, and its seed is random, so no input can aim at a clash.
struct KeyHash {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  std::strong_ordering operator<=>(const KeyHash&) const = default;
};

/// One for each row of the key's columns, which are scalars of Iceberg's types. A value has the
/// same hash in every type that its column can be widened to.
std::vector<KeyHash> HashKeys(std::span<const Column> columns, std::uint64_t seed);

}  // namespace weir
