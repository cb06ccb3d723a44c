#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

// Most keys and values are so short that calling memcmp or memcpy costs more than their work.

namespace weir {

template <typename T>
T LoadAt(const char* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

template <typename T>
void StoreAt(char* at, T value) {
  std::memcpy(at, &value, sizeof value);
}

inline bool SameBytes(std::string_view left, std::string_view right) {
  const std::size_t size = left.size();
  if (size != right.size()) return false;
  // Two words, which may overlap, cover any size up to twice their own.
  const auto same_ends = [&]<typename Word>(Word /*width*/) {
    const std::size_t last = size - sizeof(Word);
    return ((LoadAt<Word>(left.data()) ^ LoadAt<Word>(right.data())) |
            (LoadAt<Word>(left.data() + last) ^ LoadAt<Word>(right.data() + last))) == 0;
  };
  if (size > 16) return std::memcmp(left.data(), right.data(), size) == 0;
  if (size >= 8) return same_ends(std::uint64_t{});
  if (size >= 4) return same_ends(std::uint32_t{});
  if (size >= 2) return same_ends(std::uint16_t{});
  return size == 0 || left[0] == right[0];
}

inline void CopyBytes(std::string_view from, char* to) {
  const std::size_t size = from.size();
  const auto copy_ends = [&](std::size_t width) {
    std::memcpy(to, from.data(), width);
    std::memcpy(to + size - width, from.data() + size - width, width);
  };
  if (size > 32) {
    std::memcpy(to, from.data(), size);
  } else if (size >= 16) {
    copy_ends(16);
  } else if (size >= 8) {
    copy_ends(8);
  } else if (size >= 4) {
    copy_ends(4);
  } else if (size > 0) {
    copy_ends(1);
    to[size / 2] = from[size / 2];
  }
}

}  // namespace weir
