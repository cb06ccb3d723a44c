#pragma once

#include <bit>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace weir {

/// In UTF-8.
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// The order that a text's byte order mark gives, unless that is the mark of UTF-32.
std::optional<std::endian> Utf16OrderByMark(std::string_view head);
/// The order in which the first `characters` of a text are all ASCII, and none is NUL.
std::optional<std::endian> Utf16OrderByZeros(std::string_view head, std::size_t characters);

/// Appends the whole characters of `bytes` to `text` as UTF-8, and returns the size that they had.
/// Half of a surrogate pair comes out as invalid UTF-8, as does what is left if `bytes` are `last`.
std::size_t AppendFromUtf16(std::string_view bytes, std::endian order, bool last,
                            std::string& text);

}  // namespace weir
