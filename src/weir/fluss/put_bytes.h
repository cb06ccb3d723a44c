#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <string>

#include "weir/base/short_bytes.h"

// Little-endian numbers, as batches, rows and keys hold them.

namespace weir::fluss {

template <typename T>
void AppendFixed(T value, std::string& out) {
  out.append(std::bit_cast<std::array<char, sizeof(T)>>(value).data(), sizeof(T));
}

/// Over bytes that are there.
template <typename T>
void StoreAt(std::string& bytes, std::size_t position, T value) {
  weir::StoreAt(&bytes[position], value);
}

}  // namespace weir::fluss
