#include "weir/format/json/logical.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "weir/base/base64.h"
#include "weir/base/datetime.h"
#include "weir/columnar/append.h"
#include "weir/columnar/cast.h"
#include "weir/format/connect_names.h"

namespace weir::json {
namespace {

using Kind = Logical::Kind;

Logical LogicalOf(const ConnectName& named) {
  using Meaning = ConnectName::Meaning;
  const auto unit = static_cast<EpochUnit>(named.digits / 3);
  switch (named.meaning) {
    case Meaning::kDecimal: return {Kind::kDecimal};
    case Meaning::kVariableDecimal: return {Kind::kVariableDecimal};
    case Meaning::kDays: return {Kind::kDays};
    case Meaning::kDateText: return {Kind::kIsoDate};
    case Meaning::kTime: return {Kind::kTime, unit};
    case Meaning::kTimestamp:
    case Meaning::kLocalTimestamp: return {Kind::kTimestamp, unit};
    case Meaning::kJsonText: return {Kind::kJsonText};
    default: return {};
  }
}

Verdict AppendDecimal(ColumnBuilder& column, std::string_view base64, int scale) {
  thread_local std::string bytes;
  if (!DecodeBase64(base64, bytes) || bytes.empty()) return Verdict::kMalformed;
  thread_local std::string digits;
  return FormatTwosComplement(bytes, scale, digits) ? AppendText(column, digits)
                                                    : Verdict::kOutOfRange;
}

/// A date or a time into a column of its own kind or of strings, or a date into one of timestamps.
Verdict AppendMoment(ColumnBuilder& column, const Logical& logical, Instant instant) {
  const int digits = 3 * static_cast<int>(logical.unit);
  const auto days = static_cast<std::int32_t>(FloorDivide(instant.seconds, kSecondsPerDay));
  if (column.type().kind == TypeKind::kString) {
    if (logical.kind == Kind::kTime) return AppendLimited(column, FormatTime(instant, digits));
    return AppendLimited(column, logical.kind == Kind::kTimestamp ? FormatTimestamp(instant, digits)
                                                                  : FormatDate(days));
  }
  if ((column.type().kind == TypeKind::kTime) != (logical.kind == Kind::kTime)) {
    return Verdict::kOtherKind;
  }
  if (column.type().kind != TypeKind::kDate) return AppendInstant(column, instant);
  if (instant.seconds != days * kSecondsPerDay || instant.nanos != 0 || instant.finer_than_nanos) {
    return Verdict::kNotMidnight;
  }
  column.Append(days);
  return Verdict::kExact;
}

std::expected<Instant, Verdict> ParseDays(std::string_view text, bool or_millis) {
  constexpr std::int64_t kMillisPerDay = 1000 * kSecondsPerDay;
  const std::expected<Scaled, Verdict> number = ParseScaled(text, 0);
  if (!number) return std::unexpected(number.error());
  if (number->inexact) return std::unexpected(Verdict::kNotWhole);
  Int128 days = number->Floor();
  if (or_millis && days % kMillisPerDay == 0) days /= kMillisPerDay;
  if (days < kFirstEpochSecond / kSecondsPerDay || days >= kEndEpochSecond / kSecondsPerDay) {
    return std::unexpected(Verdict::kOutOfRange);
  }
  return Instant{.seconds = static_cast<std::int64_t>(days) * kSecondsPerDay};
}

Verdict AppendCount(ColumnBuilder& column, const Logical& logical, std::string_view text) {
  const std::expected<Instant, Verdict> instant =
      logical.kind == Kind::kTime || logical.kind == Kind::kTimestamp
          ? ParseEpoch(text, logical.unit)
          : ParseDays(text, logical.kind == Kind::kDaysOrMillis);
  if (!instant) return instant.error();
  if (logical.kind == Kind::kTime && FloorDivide(instant->seconds, kSecondsPerDay) != 0) {
    return Verdict::kOutOfRange;
  }
  return AppendMoment(column, logical, *instant);
}

}  // namespace

Logical LogicalNamed(std::string_view name) {
  const ConnectName* const named = FindConnectName(name);
  return named == nullptr ? Logical() : LogicalOf(*named);
}

std::string_view NameOf(const Logical& logical) {
  if (logical.kind == Kind::kNone) return "";
  for (const ConnectName& named : kConnectNames) {
    const Logical other = LogicalOf(named);
    if (other.kind == logical.kind && other.unit == logical.unit) return named.name;
  }
  return "";
}

Logical WrittenAs(const Type& type, const JsonFormat& format) {
  const bool millis = format.timestamps == JsonFormat::Timestamps::kUnixMillis;
  if (type.kind == TypeKind::kDecimal && format.decimals == JsonFormat::Decimals::kBytes) {
    return {.kind = Kind::kDecimal, .scale = type.scale};
  }
  if (format.include_schema) {
    if (type.kind == TypeKind::kJson) return {Kind::kJsonText};
    if (type.kind == TypeKind::kDate && millis) return {Kind::kDays};
    if (type.kind == TypeKind::kTime && millis) return {Kind::kTime};
  }
  const bool counted = type.kind == TypeKind::kTimestamp || type.kind == TypeKind::kDate;
  return {counted && millis ? Kind::kTimestamp : Kind::kNone};
}

Logical ReadAs(const Field& field, const JsonFormat& format, Envelope envelope) {
  const TypeKind kind = field.type.kind;
  if (kind == TypeKind::kDate && (envelope == Envelope::kDebezium || format.include_schema)) {
    const bool millis = format.timestamps == JsonFormat::Timestamps::kUnixMillis;
    return {millis ? Kind::kDaysOrMillis : Kind::kDays};
  }
  if (field.epoch_unit && kind == TypeKind::kTime) return {Kind::kTime, *field.epoch_unit};
  // A field's own unit is more particular than the option, and only a schema can quote JSON.
  if (field.epoch_unit && kind == TypeKind::kTimestamp) return {};
  return kind == TypeKind::kJson ? Logical() : WrittenAs(field.type, format);
}

bool Concerns(const Logical& logical, const Type& type) {
  switch (logical.kind) {
    case Kind::kNone: return false;
    case Kind::kJsonText: return type.kind == TypeKind::kJson;
    case Kind::kDecimal:
    case Kind::kVariableDecimal: return type.is_numeric() || type.kind == TypeKind::kString;
    default:
      return type.kind == TypeKind::kDate || type.kind == TypeKind::kTime ||
             type.kind == TypeKind::kTimestamp || type.kind == TypeKind::kString;
  }
}

Verdict AppendLogical(ColumnBuilder& column, const Logical& logical, std::string_view text) {
  if (logical.is_count()) return AppendCount(column, logical, text);
  if (logical.kind == Kind::kJsonText) return CastString(text, column);
  if (logical.kind != Kind::kIsoDate) return AppendDecimal(column, text, logical.scale);
  if (text.ends_with('Z')) text.remove_suffix(1);
  const std::optional<std::int32_t> days = ParseDate(text);
  return days ? AppendMoment(column, logical, {.seconds = *days * kSecondsPerDay})
              : Verdict::kMalformed;
}

}  // namespace weir::json
