#pragma once

#include "weir/model/type.h"

namespace weir {

inline constexpr int kMicrosecondDigits = 6;

/// The type in which Iceberg stores a scalar, such as int for tinyint.
Type StoredInIceberg(const Type& type);

/// The same for a folder of Parquet files, such as string for varchar(8).
Type StoredInParquet(Type type);

}  // namespace weir
