#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace weir::iceberg {

/// The start of valid UTF-8.
std::string_view FirstCodePoints(std::string_view text, std::size_t count);
/// A number in big-endian two's complement, in the fewest bytes.
std::string_view WithoutSignExtension(std::string_view bytes);

/// At most `length` code points of valid UTF-8, which sort no later than `text`.
std::string LowerStringBound(std::string_view text, std::size_t length);
/// At most `length` code points, which sort no earlier than `text`; nothing if none do.
std::optional<std::string> UpperStringBound(std::string_view text, std::size_t length);
/// At most `length` bytes, which sort no earlier than `bytes`; nothing if none do.
std::optional<std::string> UpperBinaryBound(std::string_view bytes, std::size_t length);

}  // namespace weir::iceberg
