#include "weir/export/flink/casts.h"

#include <fmt/format.h>

#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include "weir/export/flink/times.h"
#include "weir/export/flink/types.h"

namespace weir::flink {
namespace {

using enum TypeKind;

struct IntegerRange {
  std::int64_t most = 0;
  int digits = 0;
};

template <typename Integer>
constexpr IntegerRange kRange = {.most = std::numeric_limits<Integer>::max(),
                                 .digits = std::numeric_limits<Integer>::digits10 + 1};

IntegerRange RangeOf(const Type& integer) {
  switch (integer.kind) {
    case kInt8: return kRange<std::int8_t>;
    case kInt16: return kRange<std::int16_t>;
    case kInt32: return kRange<std::int32_t>;
    default: return kRange<std::int64_t>;
  }
}

std::string CastIfOther(const std::string& sql, const Type& from, const Type& to) {
  return ValueType(from) == ValueType(to) ? sql : Cast(sql, to);
}

/// From text, Flink rounds half up and fails on overflow. TRIM keeps the planner from merging this
/// cast with the next.
std::string Digits(const Value& number) { return fmt::format("TRIM({})", CastToText(number.sql)); }

std::string InRange(const Value& whole, const Type& from, const Type& to) {
  const std::int64_t most = RangeOf(to).most;
  return Checked(whole, fmt::format("{} BETWEEN {} AND {}", whole.sql, -most - 1, most),
                 "is out of range", CastIfOther(whole.sql, from, to));
}

std::string ToInteger(const Value& value, const Type& from, const Type& to) {
  if (from.is_integer()) {
    return from.kind <= to.kind ? CastIfOther(value.sql, from, to) : InRange(value, from, to);
  }
  const Type whole = Type::Decimal(kMaxDecimalPrecision, 0);
  if (from.kind != kString) return InRange(value.As(Cast(Digits(value), whole)), whole, to);
  const Type exact = Type::Decimal(kMaxDecimalPrecision, 18);
  const Value number = value.As(Cast(value.sql, exact));
  return Checked(value, fmt::format("{0} = FLOOR({0})", number.sql), "is not a whole number",
                 InRange(value.As(Cast(value.sql, whole)), whole, to));
}

std::string ToDecimal(const Value& value, const Type& from, const Type& to) {
  if (from.kind == kString) return Cast(value.sql, to);
  if (from.is_floating() || from.scale > to.scale) return Cast(Digits(value), to);
  const int room = to.precision - to.scale;
  const int digits = from.is_integer() ? RangeOf(from).digits : from.precision - from.scale;
  std::string result = CastIfOther(value.sql, from, to);
  if (digits <= room) return result;
  return Checked(value, fmt::format("{0} > -{1} AND {0} < {1}", value.sql, PowerOfTen(room)),
                 "is out of range", result);
}

std::string ToFloating(const Value& value, const Type& from, const Type& to) {
  if (from.kind == kDecimal) return Cast(Digits(value), to);
  if (from.kind != kDouble || to.kind != kFloat) return CastIfOther(value.sql, from, to);
  // Between these, a double rounds to neither zero nor infinity.
  return Checked(value,
                 fmt::format("ABS({0}) BETWEEN 7.006492321624087E-46 AND 3.4028235677973362E38 OR "
                             "{1} IN ('0.0', '-0.0', 'NaN', 'Infinity', '-Infinity')",
                             value.sql, CastToText(value.sql)),
                 "is out of range", Cast(value.sql, to));
}

std::string ToTimestamp(const Value& value, const Type& from, const Type& to,
                        std::optional<EpochUnit> unit) {
  if (from.kind == kString) return TimestampFromText(value, unit, to);
  if (from.kind == kTimestamp) return TimestampFromTimestamp(value.sql, from, to);
  if (from.is_numeric() && unit) {
    return from.is_integer() ? TimestampFromInteger(value, *unit, to)
                             : TimestampFromNumberText(value.As(Digits(value)), *unit, to);
  }
  const Type clock = Type::Timestamp(from.precision, /*zoned=*/false);
  return TimestampFromTimestamp(Cast(value.sql, clock), clock, to);
}

std::string ToTime(const Value& value, const Type& from, const Type& to,
                   std::optional<EpochUnit> unit) {
  if (from.kind == kString) return TimeFromText(value, unit, to.precision);
  if (from.kind == kTime && from.precision <= to.precision) return value.sql;
  if (from.kind == kTimestamp) return TimeOfTimestamp(value.sql, to.precision);
  const Type stamp = Type::Timestamp(kMillisecondDigits, /*zoned=*/false);
  return TimeOfTimestamp(ToTimestamp(value, from, stamp, unit), to.precision);
}

std::string ToDate(const Value& value, const Type& from) {
  if (from.kind == kDate) return value.sql;
  if (from.kind == kTimestamp) return DateOfTimestamp(value.sql);
  return DateOfTimestamp(TimestampFromText(value, {}, Type::Timestamp(0, /*zoned=*/false)));
}

std::string ToUuid(const Value& text) {
  return Checked(
      text,
      fmt::format("REGEXP({}, '^(?i)[0-9a-f]{{8}}(-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}$')",
                  text.sql),
      "is not a UUID", fmt::format("LOWER({})", text.sql));
}

std::string ToText(const Value& value, const Type& from) {
  if (from.kind == kTime) return TimeToText(value.sql, from.precision);
  const bool is_text = from.kind == kString || from.kind == kJson || from.kind == kUuid;
  return is_text ? value.sql : CastToText(value.sql);
}

std::string WithinLength(const Value& value, const Type& from, const Type& to) {
  const bool is_known = from.kind == to.kind && from.max_length > 0;
  if (to.max_length == 0 || (is_known && from.max_length <= to.max_length)) return value.sql;
  const std::string characters =
      to.kind == kBinary ? fmt::format("DECODE({}, 'ISO-8859-1')", value.sql) : value.sql;
  return Checked(value, fmt::format("CHAR_LENGTH({}) <= {}", characters, to.max_length),
                 "is too long", value.sql);
}

std::string ConvertToSql(const Value& value, const Type& from, const Type& to,
                         std::optional<EpochUnit> unit) {
  if (from == to) return value.sql;
  if (from.kind == kBoolean && to.is_numeric()) {
    const Type number = Type::Of(kInt8);
    return ConvertToSql(value.As(Cast(value.sql, number)), number, to, unit);
  }
  if (to.is_integer()) return ToInteger(value, from, to);
  if (to.is_floating()) return ToFloating(value, from, to);
  switch (to.kind) {
    case kBoolean:
      return from.is_integer() ? fmt::format("({} <> 0)", value.sql) : Cast(value.sql, to);
    case kDecimal: return ToDecimal(value, from, to);
    case kString: return WithinLength(value.As(ToText(value, from)), from, to);
    case kBinary: return WithinLength(value.As(CastIfOther(value.sql, from, to)), from, to);
    case kUuid: return ToUuid(value);
    case kJson: return Checked(value, value.sql + " IS JSON VALUE", "is not JSON", value.sql);
    case kDate: return ToDate(value, from);
    case kTime: return ToTime(value, from, to, unit);
    case kTimestamp: return ToTimestamp(value, from, to, unit);
    default: std::unreachable();
  }
}

}  // namespace

Value Convert(const Value& value, const Type& from, const Type& to, std::optional<EpochUnit> unit) {
  return value.As(ConvertToSql(value, from, to, unit));
}

}  // namespace weir::flink
