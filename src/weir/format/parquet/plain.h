#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "weir/base/short_bytes.h"
#include "weir/columnar/growing_buffer.h"
#include "weir/format/parquet/levels.h"

namespace parquet {
class ColumnDescriptor;
}

// Values in Parquet's plain encoding, from which dictionaries and statistics are also made. Until
// its page ends, a boolean has a byte to itself.

namespace weir::pq {

/// The width of byte arrays, each of which follows its length.
inline constexpr std::size_t kVariableWidth = 0;
using Length = std::uint32_t;

std::size_t PlainWidth(const parquet::ColumnDescriptor& column);

void AppendPlain(const Entries& entries, std::size_t width, GrowingBuffer& out);

/// Takes the first value off `plain`, and returns it without its length.
inline std::string_view TakeValue(std::string_view& plain, std::size_t width) {
  const std::string_view value =
      width == kVariableWidth
          ? std::string_view(plain.data() + sizeof(Length), LoadAt<Length>(plain.data()))
          : std::string_view(plain.data(), width);
  plain = {value.end(), plain.end()};
  return value;
}

inline void AppendValue(std::string_view value, std::size_t width, GrowingBuffer& out) {
  if (width == kVariableWidth) out.Append(static_cast<Length>(value.size()));
  CopyBytes(value, out.Extend(value.size()));
}

}  // namespace weir::pq
