#pragma once

#include <array>
#include <cstdint>
#include <expected>
#include <string>
#include <string_view>

#include "weir/columnar/verdict.h"

namespace weir {

__extension__ using Int128 = __int128;

inline constexpr auto kPowersOfTen = [] {
  std::array<Int128, kMaxDecimalPrecision + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

/// A number times a power of ten, cut to a whole number of at most 38 digits.
struct Scaled {
  Int128 magnitude = 0;
  bool negative = false;
  /// What was cut off is not zero, and is at least a half.
  bool inexact = false;
  bool half_or_more = false;

  [[nodiscard]] Int128 RoundedHalfUp() const { return Signed(magnitude + (half_or_more ? 1 : 0)); }
  [[nodiscard]] Int128 Floor() const { return Signed(magnitude + (negative && inexact ? 1 : 0)); }

 private:
  [[nodiscard]] Int128 Signed(Int128 value) const { return negative ? -value : value; }
};

/// Reads decimal text, with or without an exponent, times 10^scale. No double is involved.
std::expected<Scaled, Verdict> ParseScaled(std::string_view text, int scale);
/// A decimal's unscaled value, at another scale.
std::expected<Scaled, Verdict> Rescale(Int128 unscaled, int from_scale, int to_scale);

std::string FormatDecimal(Int128 unscaled, int scale);
/// Replaces `text` with the decimal whose unscaled value is `bytes`, of any length but 0, in
/// big-endian two's complement. False if it has thousands of digits, which no column is for.
bool FormatTwosComplement(std::string_view bytes, int scale, std::string& text);
/// Big-endian, in the fewest bytes.
inline void AppendTwosComplement(Int128 value, std::string& out) {
  int shift = 0;
  while (value >> (shift + 7) != (value < 0 ? -1 : 0)) shift += 8;
  for (; shift >= 0; shift -= 8) out += static_cast<char>(value >> shift);
}

/// The shortest digits that read back the same, laid out as Java and so Flink do: 1.0, 1.0E10.
std::string FormatFloating(double value);
std::string FormatFloating(float value);

}  // namespace weir
