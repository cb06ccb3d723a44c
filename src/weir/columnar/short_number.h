#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include "weir/columnar/builder.h"
#include "weir/columnar/number.h"

namespace weir {

/// `digits` divided by ten to the power of `scale`. Most numbers in text are this short.
struct ShortNumber {
  static constexpr int kMostDigits = 18;

  std::int64_t digits = 0;
  int scale = 0;
  bool negative = false;
};

inline double NearestDouble(std::int64_t digits, int scale) {
  const auto divisor = static_cast<std::int64_t>(kPowersOfTen[scale]);
  // Where both are exact as doubles, the one division rounds as a parser must.
  if (digits < std::int64_t{1} << 53) {
    return static_cast<double>(digits) / static_cast<double>(divisor);
  }
  // A quotient of 62 or 63 bits, whose last also stands for the remainder, rounds likewise.
  const int shift =
      62 - std::bit_width<std::uint64_t>(digits) + std::bit_width<std::uint64_t>(divisor);
  const Int128 dividend = Int128{digits} << shift;
  const auto quotient = static_cast<std::int64_t>(dividend / divisor);
  const std::int64_t remains = Int128{quotient} * divisor == dividend ? 0 : 1;
  const auto unit = std::bit_cast<double>(static_cast<std::uint64_t>(1023 - shift) << 52U);
  return static_cast<double>(quotient | remains) * unit;
}

/// A short cut of AppendNumber(), for a number that plainly fits. It appends nothing otherwise.
[[gnu::always_inline]] inline bool AppendExactly(ColumnBuilder& column, ShortNumber number) {
  const Type& type = column.type();
  const std::int64_t whole = number.negative ? -number.digits : number.digits;
  switch (type.kind) {
    case TypeKind::kInt32:
      if (number.scale != 0 || !std::in_range<std::int32_t>(whole)) return false;
      column.Append(static_cast<std::int32_t>(whole));
      return true;
    case TypeKind::kInt64:
      if (number.scale != 0) return false;
      column.Append(whole);
      return true;
    case TypeKind::kDouble: {
      const double size = NearestDouble(number.digits, number.scale);
      // From here on a whole number may lose digits, which is counted.
      if (size >= 0x1p53) return false;
      column.Append(number.negative ? -size : size);
      return true;
    }
    case TypeKind::kDecimal: {
      const int padding = type.scale - number.scale;
      if (padding < 0 || padding > type.precision ||
          number.digits >= kPowersOfTen[type.precision - padding]) {
        return false;
      }
      column.Append<Int128>(whole * kPowersOfTen[padding]);
      return true;
    }
    default: return false;
  }
}

}  // namespace weir
