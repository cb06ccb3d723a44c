#include "weir/format/protobuf/put.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <chrono>
#include <initializer_list>
#include <optional>
#include <utility>

#include "weir/base/base64.h"
#include "weir/base/text.h"
#include "weir/columnar/append.h"
#include "weir/format/protobuf/scan.h"
#include "weir/format/protobuf/well_known.h"

namespace weir::protobuf {
namespace {

/// The int32 or int64 fields 1, 2 and so on of a proto3 message.
bool PutNumbers(std::initializer_list<std::int64_t> numbers, std::string& out) {
  std::uint32_t field = 0;
  for (const std::int64_t number : numbers) {
    ++field;
    if (number == 0) continue;
    AppendTag({field, Wire::kVarint}, out);
    AppendVarint(number, out);
  }
  return true;
}

void PutBytes(std::uint32_t field, std::string_view bytes, std::string& out) {
  AppendTag({field, Wire::kLength}, out);
  AppendVarint(bytes.size(), out);
  out += bytes;
}

/// The number times 10^scale, if that is whole.
std::optional<Int128> ParseExact(std::string_view text, int scale) {
  const auto number = ParseScaled(text, scale);
  if (!number || number->inexact) return std::nullopt;
  return number->Floor();
}

bool PutIntegerText(Kind kind, std::string_view text, std::string& out) {
  const std::optional<Int128> value = ParseExact(text, 0);
  if (!value) return false;
  const bool zigzag = kind == Kind::kSInt32 || kind == Kind::kSInt64;
  const auto bits =
      zigzag ? ToZigZag(static_cast<std::int64_t>(*value)) : static_cast<std::uint64_t>(*value);
  if (IntegerOf(kind, bits) != *value) return false;
  PutInteger(kind, *value, out);
  return true;
}

template <typename Floating>
bool PutFloatingText(std::string_view text, std::string& out) {
  Floating value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return false;
  AppendFixed(value, out);
  return true;
}

bool PutScalarText(Kind kind, std::string_view text, std::string& out) {
  switch (kind) {
    case Kind::kString: out += text; return true;
    case Kind::kBytes: {
      thread_local std::string bytes;
      if (!DecodeBase64(text, bytes)) return false;
      out += bytes;
      return true;
    }
    case Kind::kBool:
      PutInteger(kind, text == "true", out);
      return text == "true" || text == "false";
    case Kind::kFloat: return PutFloatingText<float>(text, out);
    case Kind::kDouble: return PutFloatingText<double>(text, out);
    default: return PutIntegerText(kind, text, out);
  }
}

bool PutEnumText(const EnumType& type, std::string_view text, std::string& out, Trail& trail) {
  if (const EnumType::Symbol* const symbol = type.Find(text)) {
    return PutEnum(type, symbol->number, out, trail);
  }
  if (const auto number = ParseInt64(text); number && std::in_range<std::int32_t>(*number)) {
    return PutEnum(type, static_cast<std::int32_t>(*number), out, trail);
  }
  return trail.Refuse(text, fmt::format("not a value of the enum {}", type.name));
}

bool PutDuration(std::string_view text, std::string& out) {
  if (text.ends_with('s')) text.remove_suffix(1);
  const std::optional<Int128> nanos = ParseExact(text, kNanoDigits);
  if (!nanos) return false;
  const Int128 seconds = *nanos / kNanosPerSecond;
  return seconds >= -kMaxDurationSeconds && seconds <= kMaxDurationSeconds &&
         PutNumbers({static_cast<std::int64_t>(seconds),
                     static_cast<std::int64_t>(*nanos % kNanosPerSecond)},
                    out);
}

bool PutDate(std::string_view text, std::string& out) {
  const std::optional<std::int32_t> days = ParseDate(text);
  if (!days) return false;
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(*days))};
  const auto year = static_cast<int>(date.year());
  return year > 0 &&
         PutNumbers({year, static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day())},
                    out);
}

bool PutTimeOfDay(std::string_view text, std::string& out) {
  const std::optional<Instant> time = ParseTime(text);
  return time && !time->finer_than_nanos &&
         PutNumbers(
             {time->seconds / 3600, time->seconds / 60 % 60, time->seconds % 60, time->nanos}, out);
}

bool PutBinaryDecimal(std::string_view text, std::string& out) {
  const std::size_t point = text.find('.');
  const std::size_t scale = point == std::string_view::npos ? 0 : text.size() - point - 1;
  if (scale > kMaxDecimalPrecision) return false;
  const std::optional<Int128> unscaled = ParseExact(text, static_cast<int>(scale));
  if (!unscaled) return false;
  std::string bytes;
  AppendTwosComplement(*unscaled, bytes);
  PutBytes(1, bytes, out);
  // Readers round to the precision, so it is that of this value.
  const auto digits = fmt::formatted_size("{}", *unscaled < 0 ? -*unscaled : *unscaled);
  return PutNumbers({0, static_cast<std::int64_t>(digits), static_cast<std::int64_t>(scale)}, out);
}

bool PutMeaning(Meaning meaning, std::string_view text, std::string& out) {
  switch (meaning) {
    case Meaning::kDuration: return PutDuration(text, out);
    case Meaning::kDate: return PutDate(text, out);
    case Meaning::kTimeOfDay: return PutTimeOfDay(text, out);
    case Meaning::kBinaryDecimal: return PutBinaryDecimal(text, out);
    case Meaning::kTextDecimal:
      PutBytes(1, text, out);
      return ParseScaled(text, 0).error_or(Verdict::kExact) != Verdict::kMalformed;
    case Meaning::kFieldMask:
      if (text.empty()) return true;
      for (const std::string_view path : Split(text, ',')) PutBytes(1, path, out);
      return true;
    default: return false;
  }
}

}  // namespace

void PutInteger(Kind kind, Int128 value, std::string& out) {
  const auto bits = static_cast<std::uint64_t>(value);
  switch (kind) {
    case Kind::kFixed32:
    case Kind::kSFixed32: AppendFixed(static_cast<std::uint32_t>(bits), out); break;
    case Kind::kFixed64:
    case Kind::kSFixed64: AppendFixed(bits, out); break;
    case Kind::kSInt32:
    case Kind::kSInt64: AppendVarint(ToZigZag(static_cast<std::int64_t>(value)), out); break;
    default: AppendVarint(bits, out);
  }
}

void PutFloating(Kind kind, double value, std::string& out) {
  if (kind == Kind::kFloat) {
    AppendFixed(static_cast<float>(value), out);
  } else {
    AppendFixed(value, out);
  }
}

bool PutEnum(const EnumType& type, std::int32_t number, std::string& out, Trail& trail) {
  if (type.closed && type.Find(number) == nullptr) {
    return trail.Refuse(std::to_string(number),
                        fmt::format("not a value of the enum {}", type.name));
  }
  PutInteger(Kind::kEnum, number, out);
  return true;
}

bool PutTimestamp(Instant instant, std::string& out, Trail& trail) {
  if (instant.seconds < kFirstEpochSecond || instant.seconds >= kEndEpochSecond) {
    return trail.Refuse({}, "beyond the years 1 to 9999, which google.protobuf.Timestamp holds");
  }
  return PutNumbers({instant.seconds, instant.nanos}, out);
}

bool PutWellKnown(const MessageType& type, std::string_view text, std::string& out, Trail& trail) {
  if (type.meaning == Meaning::kTimestamp) {
    const std::optional<Instant> instant = ParseTimestamp(text);
    if (instant && !instant->finer_than_nanos) return PutTimestamp(*instant, out, trail);
  }
  return PutMeaning(type.meaning, text, out) ||
         trail.Refuse(text, fmt::format("not a valid {}", type.name));
}

bool PutText(const Member& member, std::string_view text, std::string& out, Trail& trail) {
  if (member.message != nullptr) return PutWellKnown(*member.message, text, out, trail);
  if (member.enumeration != nullptr) return PutEnumText(*member.enumeration, text, out, trail);
  return PutScalarText(member.kind, text, out) ||
         trail.Refuse(text, fmt::format("not a valid {}", TypeName(member)));
}

bool OneofGuard::Admit(const Member& member, Trail& trail) {
  if (member.oneof < 0) return true;
  for (const Member* const other : written_) {
    if (other->oneof != member.oneof) continue;
    return trail.Refuse({},
                        fmt::format("'{}' is set too, and a oneof holds only one", other->name));
  }
  written_.push_back(&member);
  return true;
}

}  // namespace weir::protobuf
