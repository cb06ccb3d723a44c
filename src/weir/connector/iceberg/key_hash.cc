#include "weir/connector/iceberg/key_hash.h"

#include <arrow/array/data.h>
#include <arrow/type.h>
#include <arrow/util/bit_util.h>
#include <xxhash.h>

#include <string>

namespace weir {
namespace {

template <typename Number>
void AppendNumber(Number number, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

void AppendValue(const arrow::ArraySpan& column, std::int64_t row, std::string& bytes) {
  // Another engine may have written a null.
  const bool is_null = column.IsNull(row);
  bytes += is_null ? '\0' : '\1';
  if (is_null) return;
  switch (column.type->id()) {
    case arrow::Type::BOOL:
      return AppendNumber(arrow::bit_util::GetBit(column.buffers[1].data, column.offset + row),
                          bytes);
    case arrow::Type::INT32:
      return AppendNumber<std::int64_t>(column.GetValues<std::int32_t>(1)[row], bytes);
    case arrow::Type::FLOAT: return AppendNumber<double>(column.GetValues<float>(1)[row], bytes);
    case arrow::Type::STRING:
    case arrow::Type::BINARY: {
      const std::int32_t* offsets = column.GetValues<std::int32_t>(1) + row;
      AppendNumber(offsets[1] - offsets[0], bytes);
      bytes.append(column.GetValues<char>(2, offsets[0]), offsets[1] - offsets[0]);
      return;
    }
    default: {
      const int width = column.type->byte_width();
      bytes.append(column.GetValues<char>(1, (column.offset + row) * width), width);
    }
  }
}

}  // namespace

std::vector<KeyHash> HashKeys(std::span<const Column> columns, std::uint64_t seed) {
  std::vector<arrow::ArraySpan> spans;
  for (const Column& column : columns) spans.emplace_back(*column);
  std::vector<KeyHash> hashes(columns.front()->length);
  std::string bytes;
  for (std::int64_t row = 0; row < std::ssize(hashes); ++row) {
    bytes.clear();
    for (const arrow::ArraySpan& column : spans) AppendValue(column, row, bytes);
    const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed);
    hashes[row] = {.high = hash.high64, .low = hash.low64};
  }
  return hashes;
}

}  // namespace weir
