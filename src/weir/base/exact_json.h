#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <utility>

namespace weir {

/// For `json.get<Exact<int>>()`. A plain `get<int>()` would cut 1.5 short, wrap a large number
/// around, and take `true` for 1. This throws nlohmann::json::exception instead.
template <std::signed_integral T>
struct Exact {
  Exact(T number = 0) : value(number) {}
  operator T() const { return value; }

  T value;
};

template <typename T>
// NOLINTNEXTLINE(readability-identifier-naming): the library chooses this name.
void from_json(const nlohmann::json& json, Exact<T>& exact) {
  const auto take = [&](auto number) {
    exact.value = static_cast<T>(number);
    return std::in_range<T>(number);
  };
  bool fits = false;
  if (json.is_number_unsigned()) {
    fits = take(json.get<std::uint64_t>());
  } else if (json.is_number_integer()) {
    fits = take(json.get<std::int64_t>());
  } else if (const auto number = json.get<double>(); std::abs(number) < 0x1p53) {
    // Some writers spell 1000 as 1e3. Beyond 53 bits, digits have been lost.
    fits = number == std::trunc(number) && take(static_cast<std::int64_t>(number));
  }
  if (fits) return;
  throw nlohmann::json::out_of_range::create(
      406, json.dump() + " is no whole number of " + std::to_string(8 * sizeof(T)) + " bits",
      &json);
}

}  // namespace weir
