#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <string_view>

namespace weir::iceberg {

static_assert(std::endian::native == std::endian::little);

template <typename Number>
std::string ToLittleEndian(Number value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename Number>
Number FromLittleEndian(std::string_view bytes) {
  Number value = 0;
  std::memcpy(&value, bytes.data(), std::min(sizeof value, bytes.size()));
  return value;
}

}  // namespace weir::iceberg
