#include "weir/export/flink/times.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "weir/plan/stored_types.h"

namespace weir::flink {
namespace {

/// The start of the year 1, and of the year 10000.
constexpr std::int64_t kFirstSecond = -62'135'596'800;
constexpr std::int64_t kEndSecond = 253'402'300'800;

int DigitsOf(EpochUnit unit) { return kMillisecondDigits * std::to_underlying(unit); }

std::string FromRfc3339(const std::string& text, const Type& to) {
  const std::string plain = Cast(fmt::format("REPLACE(REPLACE({}, 'T', ' '), 'Z', '')", text), to);
  const std::string local =
      Cast(fmt::format("REPLACE(REGEXP_REPLACE({}, '[+-][0-9:]+$', ''), 'T', ' ')", text), to);
  // -05:30 as -530, in which each hour counts 40 too many.
  const std::string offset = fmt::format(
      "CAST(RPAD(REPLACE(REGEXP_EXTRACT({}, '[+-][0-9:]+$', 0), ':', ''), 5, '0') AS INT)", text);
  return fmt::format(
      "CASE WHEN {0} LIKE '%Z' OR NOT REGEXP({0}, ':[0-9.]+[+-]') THEN {1} "
      "ELSE TIMESTAMPADD(MINUTE, {2} / 100 * 40 - {2}, {3}) END",
      text, plain, offset, local);
}

std::string FromCount(const std::string& count, int digits, const Type& to) {
  if (digits <= kMillisecondDigits) {
    return TimestampFromTimestamp(fmt::format("TO_TIMESTAMP_LTZ({}, {})", count, digits),
                                  Type::Timestamp(digits, /*zoned=*/true), to);
  }
  // Only text gives Flink the digits after the millisecond.
  const int extra_digits = digits - kMillisecondDigits;
  const std::string per_milli = PowerOfTen(extra_digits);
  const std::string rest = fmt::format("MOD(MOD({0}, {1}) + {1}, {1})", count, per_milli);
  const std::string millis =
      fmt::format("TO_TIMESTAMP_LTZ(({} - {}) / {}, 3)", count, rest, per_milli);
  return Cast(
      fmt::format("{} || LPAD({}, {}, '0')", CastToText(millis), CastToText(rest), extra_digits),
      to);
}

/// Beyond these years, TO_TIMESTAMP_LTZ gives null.
std::string InYears(const Value& count, int digits, const std::string& result) {
  if (digits > kMicrosecondDigits) {
    const std::int64_t most = std::numeric_limits<std::int64_t>::max();
    return Checked(count, fmt::format("ABS({}) <= {}", count.sql, most), "is out of range", result);
  }
  const std::string zeros(digits, '0');
  return Checked(
      count,
      fmt::format("{0} >= {1}{3} AND {0} < {2}{3}", count.sql, kFirstSecond, kEndSecond, zeros),
      "is beyond the years 1 to 9999", result);
}

}  // namespace

std::string TimestampFromText(const Value& text, std::optional<EpochUnit> unit, const Type& to) {
  if (!unit) return FromRfc3339(text.sql, to);
  const Value count = text.As(Cast(text.sql, Type::Of(TypeKind::kInt64)));
  return fmt::format("CASE WHEN IS_DIGIT({0}) THEN {1} WHEN {0} LIKE '%:%' THEN {2} ELSE {3} END",
                     text.sql, TimestampFromInteger(count, *unit, to), FromRfc3339(text.sql, to),
                     TimestampFromNumberText(text, *unit, to));
}

std::string TimestampFromInteger(const Value& count, EpochUnit unit, const Type& to) {
  const std::string result = FromCount(count.sql, DigitsOf(unit), to);
  return unit == EpochUnit::kNanos ? result : InYears(count, DigitsOf(unit), result);
}

std::string TimestampFromNumberText(const Value& text, EpochUnit unit, const Type& to) {
  // Small enough that Flink keeps the scale of its product.
  const Value number = text.As(Cast(text.sql, Type::Decimal(30, 9)));
  const int digits = std::max(DigitsOf(unit), kMicrosecondDigits);
  const std::string count = fmt::format("CAST(FLOOR({} * {}) AS BIGINT)", number.sql,
                                        PowerOfTen(digits - DigitsOf(unit)));
  return InYears(number, DigitsOf(unit), FromCount(count, digits, to));
}

std::string TimestampFromTimestamp(const std::string& sql, const Type& from, const Type& to) {
  if (to.precision < from.precision) return Cast(CastToText(sql), to);
  return from == to ? sql : Cast(sql, to);
}

std::string DateOfTimestamp(const std::string& sql) {
  return fmt::format("CAST(SUBSTRING({} FROM 1 FOR 10) AS DATE)", CastToText(sql));
}

std::string TimeOfTimestamp(const std::string& sql, int precision) {
  const int digits = std::min(precision, kMillisecondDigits);
  return fmt::format("CAST(SUBSTRING({} FROM 12 FOR {}) AS TIME)", CastToText(sql),
                     digits == 0 ? 8 : 9 + digits);
}

std::string TimeFromText(const Value& text, std::optional<EpochUnit> unit, int precision) {
  const Type stamp = Type::Timestamp(kMillisecondDigits, /*zoned=*/false);
  std::string on_a_day = FromRfc3339(fmt::format("('1970-01-01 ' || {})", text.sql), stamp);
  if (unit) {
    on_a_day = fmt::format("CASE WHEN {} LIKE '%:%' THEN {} ELSE {} END", text.sql, on_a_day,
                           TimestampFromNumberText(text, *unit, stamp));
  }
  return TimeOfTimestamp(on_a_day, precision);
}

std::string TimeToText(const std::string& sql, int precision) {
  return fmt::format("SUBSTRING({} FROM 12)",
                     CastToText(Cast(sql, Type::Timestamp(precision, /*zoned=*/false))));
}

std::string DateFromTextOrDays(const std::string& sql) {
  return fmt::format(
      "CASE WHEN {0} LIKE '%-%-%' THEN CAST({0} AS DATE) "
      "ELSE TIMESTAMPADD(DAY, CAST({0} AS INT), DATE '1970-01-01') END",
      sql);
}

}  // namespace weir::flink
