#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>

// The ways of writing a number that several binary formats share.

namespace weir {

/// Little-endian.
template <typename T>
void AppendFixed(T value, std::string& out) {
  out.append(std::bit_cast<std::array<char, sizeof(T)>>(value).data(), sizeof(T));
}

/// Seven bits to a byte, the lowest first. `put` gets each byte.
template <typename Put>
void PutVarint(std::uint64_t value, const Put& put) {
  for (; value >= 0x80; value >>= 7U) put(static_cast<char>(value | 0x80U));
  put(static_cast<char>(value));
}

inline void AppendVarint(std::uint64_t value, std::string& out) {
  PutVarint(value, [&](char byte) { out += byte; });
}

constexpr std::uint64_t ToZigZag(std::int64_t value) {
  return (static_cast<std::uint64_t>(value) << 1U) ^ (value < 0 ? UINT64_MAX : 0);
}

constexpr std::int64_t FromZigZag(std::uint64_t bits) {
  return static_cast<std::int64_t>((bits >> 1U) ^ (0 - (bits & 1U)));
}

}  // namespace weir
