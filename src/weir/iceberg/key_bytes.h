#pragma once

#include <arrow/array/data.h>
#include <arrow/type.h>
#include <arrow/util/bit_util.h>

#include <cstdint>
#include <string>

namespace weir::iceberg {

/// Appends one value of a key, whose column is a scalar of Iceberg's types. Equal keys get equal
/// bytes, also where the column has been widened. The bytes are never stored.
inline void AppendKeyValue(const arrow::ArraySpan& column, std::int64_t row, std::string& bytes) {
  const auto append = [&](auto number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
  };
  // Another engine may have written a null.
  const bool is_null = column.IsNull(row);
  bytes += is_null ? '\0' : '\1';
  if (is_null) return;
  switch (column.type->id()) {
    case arrow::Type::BOOL:
      return append(arrow::bit_util::GetBit(column.buffers[1].data, column.offset + row));
    case arrow::Type::INT32: return append(std::int64_t{column.GetValues<std::int32_t>(1)[row]});
    case arrow::Type::FLOAT: return append(double{column.GetValues<float>(1)[row]});
    case arrow::Type::STRING:
    case arrow::Type::BINARY: {
      const std::int32_t* offsets = column.GetValues<std::int32_t>(1) + row;
      append(offsets[1] - offsets[0]);
      bytes.append(column.GetValues<char>(2, offsets[0]), offsets[1] - offsets[0]);
      return;
    }
    default: {
      const int width = column.type->byte_width();
      bytes.append(column.GetValues<char>(1, (column.offset + row) * width), width);
    }
  }
}

}  // namespace weir::iceberg
