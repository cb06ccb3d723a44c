#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/model/format.h"
#include "weir/model/type.h"

namespace weir::delimited {

/// What stands between the parts of a nested value, as in SeaTunnel and Hive. A column has depth 0.
/// A map's key ends at the first separator of the next depth.
constexpr char SeparatorAt(int depth) { return static_cast<char>('\2' + depth); }

/// Fails if the delimiter is unusable, or a field is nested deeper than there are separators.
Status CheckFields(const DelimitedFormat& format, const Schema& fields);

/// The place of the newline that ends the first record, which is none inside quotes; or else npos.
std::size_t FindRecordEnd(std::string_view bytes, const DelimitedFormat& format);

/// One value of a record, without the quotes around it.
struct Cell {
  /// With each doubled quote as one. It may lie in `buffer`.
  [[nodiscard]] std::string_view Text(std::string& buffer) const;

  std::string_view written;
  bool quoted = false;
};

/// A value may take one byte, and its Cell takes many. Few of a file's columns need be declared.
inline constexpr std::int64_t kMaxCells = 1'000'000;

enum class Splitting : std::uint8_t { kSound, kUnclosed, kTextAfterQuote, kTooManyValues };

/// Replaces `cells` with a record's values. After a fault, they are those before it.
Splitting SplitRecord(std::string_view record, const DelimitedFormat& format,
                      std::vector<Cell>& cells);

}  // namespace weir::delimited
