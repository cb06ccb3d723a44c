#include "weir/columnar/row_bytes.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

namespace weir {
namespace {

/// Arrow's own count builds an array of ranges for each column, which takes microseconds.
std::int64_t BytesOf(const arrow::ArrayData& column, std::int64_t first, std::int64_t count) {
  if (count == 0) return 0;
  const arrow::Type::type id = column.type->id();
  first += column.offset;
  std::int64_t bytes = column.MayHaveNulls() ? (count + 7) / 8 : 0;
  if (arrow::is_fixed_width(id)) return bytes + (((count * column.type->bit_width()) + 7) / 8);
  if (id == arrow::Type::STRUCT) {
    for (const auto& child : column.child_data) bytes += BytesOf(*child, first, count);
    return bytes;
  }
  const auto* const offsets = column.GetValues<std::int32_t>(1, first);
  const std::int64_t items = offsets[count] - offsets[0];
  bytes += count * std::int64_t{sizeof(std::int32_t)};
  if (arrow::is_binary_like(id)) return bytes + items;
  return bytes + BytesOf(*column.child_data[0], offsets[0], items);
}

}  // namespace

std::int64_t RowBytes(const arrow::RecordBatch& batch) {
  std::int64_t bytes = 0;
  for (const auto& column : batch.column_data()) bytes += BytesOf(*column, 0, column->length);
  return bytes;
}

}  // namespace weir
