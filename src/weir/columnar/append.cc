#include "weir/columnar/append.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "weir/base/base64.h"
#include "weir/columnar/arrow_type.h"

namespace weir {
namespace {

constexpr int kNanoDigits = 9;

template <typename Integer>
bool AppendIfInRange(ColumnBuilder& column, Int128 value) {
  const auto narrowed = static_cast<Integer>(value);
  if (narrowed != value) return false;
  column.Append(narrowed);
  return true;
}

bool AppendUnscaled(ColumnBuilder& column, Int128 value) {
  switch (column.type().kind) {
    case TypeKind::kInt8: return AppendIfInRange<std::int8_t>(column, value);
    case TypeKind::kInt16: return AppendIfInRange<std::int16_t>(column, value);
    case TypeKind::kInt32: return AppendIfInRange<std::int32_t>(column, value);
    case TypeKind::kInt64: return AppendIfInRange<std::int64_t>(column, value);
    case TypeKind::kUInt32: return AppendIfInRange<std::uint32_t>(column, value);
    case TypeKind::kUInt64: return AppendIfInRange<std::uint64_t>(column, value);
    default: break;
  }
  const Int128 limit = kPowersOfTen[column.type().precision];
  if (value >= limit || value <= -limit) return false;
  column.Append(value);
  return true;
}

/// A fraction is expected to become the nearest binary one. A whole number is not.
template <typename Floating>
bool LostWholeDigits(std::string_view text, Floating value) {
  constexpr auto kAllExactBelow =
      static_cast<Floating>(std::uint64_t{1} << std::numeric_limits<Floating>::digits);
  if (std::abs(value) < kAllExactBelow || text.find_first_of(".eEnN") != std::string_view::npos) {
    return false;
  }
  return text.substr(text.find_first_not_of("-0")) != fmt::format("{:.0f}", std::abs(value));
}

template <typename Floating>
Verdict AppendFloating(ColumnBuilder& column, std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Floating value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc::invalid_argument || end != text.end()) return Verdict::kMalformed;
  if (error == std::errc::result_out_of_range) return Verdict::kOutOfRange;
  column.Append(value);
  return LostWholeDigits(text, value) ? Verdict::kRounded : Verdict::kExact;
}

Verdict AppendUuid(ColumnBuilder& column, std::string_view text) {
  const std::optional<Uuid> uuid = ParseUuid(text);
  if (uuid) column.Append(*uuid);
  return uuid ? Verdict::kExact : Verdict::kMalformed;
}

Verdict AppendTimestampText(ColumnBuilder& column, std::string_view text) {
  if (const std::optional<Instant> instant = ParseTimestamp(text)) {
    return AppendInstant(column, *instant);
  }
  if (const std::optional<EpochUnit> unit = column.field().epoch_unit) {
    return AppendEpoch(column, text, *unit);
  }
  return ParseScaled(text, 0) ? Verdict::kNeedsUnit : Verdict::kMalformed;
}

}  // namespace

bool IsTooLong(const Type& type, std::string_view bytes) {
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  return type.kind == TypeKind::kBinary ||
         std::ranges::count_if(bytes, starts_character) > type.max_length;
}

Verdict AppendScaled(ColumnBuilder& column, const Scaled& number) {
  if (!AppendUnscaled(column, number.RoundedHalfUp())) return Verdict::kOutOfRange;
  return number.inexact ? Verdict::kRounded : Verdict::kExact;
}

Verdict AppendNumber(ColumnBuilder& column, std::string_view text) {
  const Type& type = column.type();
  if (type.kind == TypeKind::kDouble) return AppendFloating<double>(column, text);
  if (type.kind == TypeKind::kFloat) return AppendFloating<float>(column, text);
  const std::expected<Scaled, Verdict> number = ParseScaled(text, type.scale);
  if (!number) return number.error();
  if (number->inexact && type.kind != TypeKind::kDecimal) return Verdict::kNotWhole;
  return AppendScaled(column, *number);
}

Verdict AppendInstant(ColumnBuilder& column, Instant instant) {
  const Type& type = column.type();
  const auto power = [](int exponent) { return static_cast<std::int32_t>(kPowersOfTen[exponent]); };
  const std::int32_t cut = instant.nanos % power(kNanoDigits - type.precision);
  const Int128 ticks = (instant.seconds * kPowersOfTen[TickDigits(type)]) +
                       ((instant.nanos - cut) / power(kNanoDigits - TickDigits(type)));
  if (!AppendIfInRange<std::int64_t>(column, ticks)) return Verdict::kOutOfRange;
  return cut != 0 || instant.finer_than_nanos ? Verdict::kCut : Verdict::kExact;
}

std::expected<Instant, Verdict> ParseEpoch(std::string_view text, EpochUnit unit) {
  constexpr Int128 kNanosPerSecond = kPowersOfTen[kNanoDigits];
  const std::expected<Scaled, Verdict> number =
      ParseScaled(text, kNanoDigits - (3 * static_cast<int>(unit)));
  if (!number) return std::unexpected(number.error());
  const Int128 nanos = number->Floor();
  if (nanos < kFirstEpochSecond * kNanosPerSecond || nanos >= kEndEpochSecond * kNanosPerSecond) {
    return std::unexpected(Verdict::kOutOfRange);
  }
  const Int128 since_first = nanos - (kFirstEpochSecond * kNanosPerSecond);
  return Instant{
      .seconds = kFirstEpochSecond + static_cast<std::int64_t>(since_first / kNanosPerSecond),
      .nanos = static_cast<std::int32_t>(since_first % kNanosPerSecond),
      .finer_than_nanos = number->inexact};
}

Verdict AppendEpoch(ColumnBuilder& column, std::string_view text, EpochUnit unit) {
  const std::expected<Instant, Verdict> instant = ParseEpoch(text, unit);
  return instant ? AppendInstant(column, *instant) : instant.error();
}

std::optional<Uuid> ParseUuid(std::string_view text) {
  constexpr std::size_t kLength = 36;
  if (text.size() != kLength) return std::nullopt;
  Uuid bytes{};
  std::size_t at = 0;
  for (std::uint8_t& byte : bytes) {
    const bool dash = at == 8 || at == 13 || at == 18 || at == 23;
    if (dash && text[at++] != '-') return std::nullopt;
    const std::string_view pair = text.substr(at, 2);
    if (std::from_chars(pair.begin(), pair.end(), byte, 16).ptr != pair.end()) {
      return std::nullopt;
    }
    at += 2;
  }
  return bytes;
}

Verdict AppendText(ColumnBuilder& column, std::string_view text) {
  switch (column.type().kind) {
    case TypeKind::kString: return AppendLimited(column, text);
    case TypeKind::kBinary: {
      thread_local std::string bytes;
      return DecodeBase64(text, bytes) ? AppendLimited(column, bytes) : Verdict::kMalformed;
    }
    case TypeKind::kUuid: return AppendUuid(column, text);
    case TypeKind::kDate: {
      const std::optional<std::int32_t> days = ParseDate(text);
      if (days) column.Append(*days);
      return days ? Verdict::kExact : Verdict::kMalformed;
    }
    case TypeKind::kTime: {
      const std::optional<Instant> time = ParseTime(text);
      return time ? AppendInstant(column, *time) : Verdict::kMalformed;
    }
    case TypeKind::kTimestamp: return AppendTimestampText(column, text);
    default: return AppendNumber(column, text);
  }
}

}  // namespace weir
