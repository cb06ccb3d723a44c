#include "weir/columnar/java_scalars.h"

#include <fmt/format.h>

#include <string_view>

namespace weir {

std::string JavaDecimalText(Int128 unscaled, int scale) {
  constexpr int kLeastPlainExponent = -6;
  const int later_digits =
      static_cast<int>(FormatDecimal(unscaled < 0 ? -unscaled : unscaled, 0).size()) - 1;
  const int exponent = later_digits - scale;
  if (exponent >= kLeastPlainExponent) return FormatDecimal(unscaled, scale);
  return fmt::format("{}E{}", FormatDecimal(unscaled, later_digits), exponent);
}

std::string JavaTimeText(Instant instant) {
  instant.seconds = FloorModulo(instant.seconds, kSecondsPerDay);
  int digits = 9;
  for (int rest = instant.nanos; digits > 0 && rest % 1000 == 0; rest /= 1000) digits -= 3;
  std::string text = FormatTime(instant, digits);
  if (digits == 0 && instant.seconds % 60 == 0) text.resize(std::string_view("HH:MM").size());
  return text;
}

}  // namespace weir
