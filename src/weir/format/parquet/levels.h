#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <functional>
#include <span>

namespace weir::pq {

using Level = std::uint16_t;

/// Among definition levels, it stands for the column's highest: the entry has a value.
inline constexpr Level kPresent = 0xFFFF;

/// What some rows hold in one column of the file. An entry is a value, a null or an empty list.
struct Entries {
  std::int64_t count = 0;
  /// Empty if every entry has a value.
  std::span<const Level> definitions;
  /// Empty outside lists and maps.
  std::span<const Level> repetitions;
  /// The values are at these places of `column`'s buffers, plus `shift`.
  const arrow::ArrayData* column = nullptr;
  std::span<const std::int32_t> places;
  std::int64_t shift = 0;
};

/// Gives the entries of each leaf of `field`, in the file's order, for these rows of `column`.
/// Throws a ParquetException at a null in a required field.
void Shred(const arrow::Field& field, const arrow::ArrayData& column,
           std::span<const std::int32_t> rows, const std::function<void(const Entries&)>& take);

}  // namespace weir::pq
