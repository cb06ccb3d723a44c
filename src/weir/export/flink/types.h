#pragma once

#include <string>

#include "weir/model/type.h"

namespace weir::flink {

/// The type of an output column in Flink SQL, with NOT NULL at each level that is required.
std::string ColumnType(const Field& field);

}  // namespace weir::flink
