#pragma once

#include <string>

#include "weir/base/datetime.h"
#include "weir/columnar/number.h"

// Values as Java's own classes print them.

namespace weir {

/// BigDecimal turns to an exponent where the first digit lies beyond the sixth decimal place.
std::string JavaDecimalText(Int128 unscaled, int scale);

/// LocalTime leaves out the seconds, and each group of three digits after them, that it can.
std::string JavaTimeText(Instant instant);

}  // namespace weir
