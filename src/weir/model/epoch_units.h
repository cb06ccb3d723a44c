#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "weir/model/type.h"

namespace weir {

/// As `timestamp_units` spells them, in the order of EpochUnit.
inline constexpr std::array<std::string_view, 4> kEpochUnitNames = {"seconds", "millis", "micros",
                                                                    "nanos"};

constexpr std::string_view EpochUnitName(EpochUnit unit) {
  return kEpochUnitNames[std::to_underlying(unit)];
}

}  // namespace weir
