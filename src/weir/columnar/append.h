#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "weir/base/datetime.h"
#include "weir/columnar/builder.h"
#include "weir/columnar/number.h"
#include "weir/columnar/verdict.h"

// The rules of docs/values.md, by which a value enters a column. Every decoder and cast uses them.

namespace weir {

/// Whether a string or binary value, of more bytes than the type's length, is beyond it.
bool IsTooLong(const Type& type, std::string_view bytes);

/// A string or binary value, checked against the column's length.
inline Verdict AppendLimited(ColumnBuilder& column, std::string_view bytes) {
  const Type& type = column.type();
  if (type.max_length > 0 && std::ssize(bytes) > type.max_length && IsTooLong(type, bytes)) {
    return Verdict::kTooLong;
  }
  column.AppendBytes(bytes);
  return Verdict::kExact;
}

/// A number at the scale of an integer or decimal column, rounded half up.
Verdict AppendScaled(ColumnBuilder& column, const Scaled& number);

/// A number's text, into any numeric column. An integer column takes only a whole number.
Verdict AppendNumber(ColumnBuilder& column, std::string_view text);

/// Into a time or timestamp column, cut to its precision.
Verdict AppendInstant(ColumnBuilder& column, Instant instant);

/// The years 1 to 9999. A count beyond them is all but surely in another unit.
inline constexpr std::int64_t kFirstEpochSecond = -62'135'596'800;
inline constexpr std::int64_t kEndEpochSecond = 253'402'300'800;

/// A number's text, counted from the epoch; and the same into a timestamp column.
std::expected<Instant, Verdict> ParseEpoch(std::string_view text, EpochUnit unit);
Verdict AppendEpoch(ColumnBuilder& column, std::string_view text, EpochUnit unit);

/// From 8-4-4-4-12 hexadecimal digits.
using Uuid = std::array<std::uint8_t, 16>;
std::optional<Uuid> ParseUuid(std::string_view text);

/// A value in its usual text form, into any scalar column but a boolean or JSON one.
Verdict AppendText(ColumnBuilder& column, std::string_view text);

}  // namespace weir
