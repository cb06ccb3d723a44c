#include "weir/connector/iceberg/key_hash.h"

#include <arrow/array/data.h>
#include <xxhash.h>

#include <string>

#include "weir/iceberg/key_bytes.h"

namespace weir {
std::vector<KeyHash> HashKeys(std::span<const Column> columns, std::uint64_t seed) {
  std::vector<arrow::ArraySpan> spans;
  for (const Column& column : columns) spans.emplace_back(*column);
  std::vector<KeyHash> hashes(columns.front()->length);
  std::string bytes;
  for (std::int64_t row = 0; row < std::ssize(hashes); ++row) {
    bytes.clear();
    for (const arrow::ArraySpan& column : spans) iceberg::AppendKeyValue(column, row, bytes);
    const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed);
    hashes[row] = {.high = hash.high64, .low = hash.low64};
  }
  return hashes;
}

}  // namespace weir
