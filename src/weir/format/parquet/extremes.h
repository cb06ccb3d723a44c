#pragma once

#include <cstdint>
#include <string_view>

#include "weir/columnar/growing_buffer.h"

namespace parquet {
class ColumnDescriptor;
class EncodedStatistics;
}  // namespace parquet

namespace weir::pq {

/// Appends the least and the greatest of some plain values, in the column's order. NaNs have no
/// place in it, so there may be none.
void AppendExtremes(const parquet::ColumnDescriptor& column, std::string_view plain,
                    GrowingBuffer& out);

/// `extremes` is what one call of AppendExtremes() appended.
parquet::EncodedStatistics MakeStatistics(const parquet::ColumnDescriptor& column,
                                          std::string_view extremes, std::int64_t entries,
                                          std::int64_t nulls);

}  // namespace weir::pq
