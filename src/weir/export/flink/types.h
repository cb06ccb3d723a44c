#pragma once

#include <string>

#include "weir/model/type.h"

namespace weir::flink {

/// The type of an output column in Flink SQL, with NOT NULL at each level that is required.
std::string ColumnType(const Field& field);

/// The type of an expression. It is nullable throughout, since Flink trusts NOT NULL unchecked.
std::string ValueType(const Type& type);

}  // namespace weir::flink
