#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

// The 32-bit Murmur3, and its steps, of which Fluss has a variant.

namespace weir::murmur {

inline std::uint32_t Scramble(std::uint32_t word) {
  return std::rotl(word * 0xcc9e2d51, 15) * 0x1b873593;
}

inline std::uint32_t Mix(std::uint32_t hash, std::uint32_t word) {
  return (std::rotl(hash ^ Scramble(word), 13) * 5) + 0xe6546b64;
}

/// Leaves the last bytes, which make no whole word, in `bytes`.
inline std::uint32_t MixWords(std::uint32_t hash, std::string_view& bytes) {
  for (std::uint32_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    hash = Mix(hash, word);
  }
  return hash;
}

inline std::int32_t Finish(std::uint32_t hash, std::size_t length) {
  hash ^= static_cast<std::uint32_t>(length);
  hash = (hash ^ (hash >> 16)) * 0x85ebca6b;
  hash = (hash ^ (hash >> 13)) * 0xc2b2ae35;
  return static_cast<std::int32_t>(hash ^ (hash >> 16));
}

/// With the seed 0.
inline std::int32_t Hash(std::string_view bytes) {
  std::string_view tail = bytes;
  const std::uint32_t hash = MixWords(0, tail);
  std::uint32_t word = 0;
  for (std::size_t i = 0; i < tail.size(); ++i) {
    word |= std::uint32_t{static_cast<std::uint8_t>(tail[i])} << (8 * i);
  }
  return Finish(hash ^ Scramble(word), bytes.size());
}

}  // namespace weir::murmur
