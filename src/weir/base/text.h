#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

/// ASCII only, so that no result depends on the locale.
std::string Lowercase(std::string_view text);
std::string_view Trim(std::string_view text);
std::vector<std::string_view> Split(std::string_view text, char separator);

/// The whole of `text` as a decimal integer.
std::optional<std::int64_t> ParseInt64(std::string_view text);

bool IsUtf8(std::string_view text);

/// Makes a user's bytes safe to print: escapes control characters and invalid UTF-8, and ends
/// with "..." after `max_characters`.
std::string Printable(std::string_view text, std::size_t max_characters = std::string_view::npos);

/// "did you mean 'x'?" for the candidate that `name` most likely misspells; empty if none is near.
std::string DidYouMean(std::string_view name, std::span<const std::string> candidates);

/// "(a, b)", safe to print.
std::string Listed(std::span<const std::string> names);

/// 1234567 as "1,234,567".
std::string WithCommas(std::int64_t number);
/// "1 row", "2,000 rows".
std::string Counted(std::int64_t count, std::string_view noun);

/// The bytes in lower-case hexadecimal.
std::string ToHex(std::string_view bytes);

}  // namespace weir
