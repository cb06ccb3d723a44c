#include "weir/infer/sampler_scalars.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "weir/base/datetime.h"
#include "weir/base/text.h"
#include "weir/columnar/append.h"
#include "weir/columnar/number.h"
#include "weir/document/regex.h"
#include "weir/model/epoch_units.h"

namespace weir::sampler {
namespace {

/// A number may grow this many digits beyond the sample's largest, and still fit.
constexpr int kSpareDigits = 2;
constexpr int kIntDigits = 9;
constexpr int kLongDigits = 18;
constexpr std::array kUsualScales = {2, 4, 6, 9};

/// The digits that a number needs before the point and after it: 1200 has 4 and -2.
struct Extent {
  std::int64_t whole_digits = 0;
  std::int64_t places = 0;
};

/// Nothing for zero. `digits` has no sign.
std::optional<Extent> Measure(std::string_view digits, std::string_view exponent) {
  const std::size_t first = digits.find_first_not_of("0.");
  if (first == std::string_view::npos) return std::nullopt;
  const std::size_t last = digits.find_last_not_of("0.");
  const std::size_t point = std::min(digits.find('.'), digits.size());
  // Its sign does not matter once no type can hold it.
  constexpr std::int64_t kBeyondAnyType = 1'000'000'000'000;
  if (exponent.starts_with('+')) exponent.remove_prefix(1);
  const std::int64_t shift = exponent.empty()
                                 ? 0
                                 : std::clamp(ParseInt64(exponent).value_or(kBeyondAnyType),
                                              -kBeyondAnyType, kBeyondAnyType);
  const auto power_at = [&](std::size_t at) {
    return shift + static_cast<std::int64_t>(point - at) - (at < point ? 1 : 0);
  };
  return Extent{.whole_digits = power_at(first) + 1, .places = -power_at(last)};
}

/// Whether the shortest digits of the nearest double are the number's own.
bool SurvivesDouble(std::string_view token, Extent extent) {
  using Limits = std::numeric_limits<double>;
  const std::int64_t significant = extent.whole_digits + extent.places;
  if (significant > Limits::max_digits10) return false;
  if (significant <= Limits::digits10 && std::abs(extent.whole_digits) < -Limits::min_exponent10) {
    return true;
  }
  double value = 0;
  if (std::from_chars(token.begin(), token.end(), value).ec != std::errc()) return false;
  const int scale = static_cast<int>(extent.places);
  const auto written = ParseScaled(token, scale);
  const auto kept = ParseScaled(FormatFloating(value), scale);
  return written && kept && !kept->inexact && kept->magnitude == written->magnitude;
}

/// Whether the last word of `name`, in snake or camel case, says that it is a serial number.
bool NamesAnId(std::string_view name) {
  static const Regex word(R"((?:\A|_|(?=[A-Z]))(?i:ids?|key|seq|sequence|offset)(?:_\d+)?\z)");
  return word.Matches(name);
}

/// The unit in which the range lies within the years 2001 to 2099; empty if there is none.
std::string_view EpochUnitOf(std::int64_t least, std::int64_t greatest) {
  constexpr std::int64_t kFirstSecond = 1'000'000'000;
  constexpr std::int64_t kEndSecond = 4'102'444'800;
  for (const std::string_view unit : kEpochUnitNames) {
    if (least >= kFirstSecond && greatest < kEndSecond) return unit;
    least /= 1000;
    greatest /= 1000;
  }
  return {};
}

// The forms of a string, as bits.
constexpr unsigned kPlain = 1U << 0U;
constexpr unsigned kDate = 1U << 1U;
constexpr unsigned kLocal = 1U << 2U;
constexpr unsigned kZoned = 1U << 3U;
// These two come with one of those above.
constexpr unsigned kShifted = 1U << 4U;
constexpr unsigned kUnfit = 1U << 5U;

unsigned FormOf(std::string_view text) {
  const auto unfit_if = [](bool unfit) { return unfit ? kUnfit : 0U; };
  const auto is_out_of_range = [](std::int64_t seconds) {
    return seconds < kFirstEpochSecond || seconds >= kEndEpochSecond;
  };
  if (const std::optional<std::int32_t> days = ParseDate(text)) {
    return kDate | unfit_if(is_out_of_range(*days * kSecondsPerDay));
  }
  const std::optional<Instant> instant = ParseTimestamp(text);
  if (!instant) return kPlain;
  const unsigned unfit = unfit_if(is_out_of_range(instant->seconds) || text.starts_with("0000") ||
                                  instant->nanos % 1000 != 0 || instant->finer_than_nanos);
  const std::size_t zone = text.find_first_of("Zz+-", text.find(':'));
  if (zone == std::string_view::npos) return kLocal | unfit;
  const bool is_utc = text.find_first_of("123456789", zone) == std::string_view::npos;
  return kZoned | unfit | (is_utc ? 0U : kShifted);
}

}  // namespace

void Numbers::Add(std::string_view token) {
  const bool negative = token.starts_with('-');
  const std::size_t marker = token.find_first_of("eE");
  const bool has_exponent = marker != std::string_view::npos;
  const std::string_view digits = token.substr(0, marker).substr(negative ? 1 : 0);
  const std::size_t point = digits.find('.');
  const std::optional<Extent> extent =
      Measure(digits, has_exponent ? token.substr(marker + 1) : "");
  if (extent) {
    whole_digits_ = std::max(whole_digits_, extent->whole_digits);
    places_ = std::max(places_, extent->places);
  }
  if (point == std::string_view::npos && !has_exponent) {
    constexpr std::int64_t kExactInDouble = std::int64_t{1} << std::numeric_limits<double>::digits;
    const std::optional<std::int64_t> value = ParseInt64(token);
    beyond_long_ |= !value;
    beyond_double_ |= !value || *value > kExactInDouble || *value < -kExactInDouble;
    least_integer_ = std::min(least_integer_, value.value_or(0));
    greatest_integer_ = std::max(greatest_integer_, value.value_or(0));
    return;
  }
  if (!has_exponent)
    written_places_ = std::max(written_places_, std::ssize(digits.substr(point + 1)));
  written_as_floating_ |= has_exponent || (negative && !extent);
  beyond_double_ = beyond_double_ || (extent && !SurvivesDouble(token, *extent));
}

void Numbers::Merge(const Numbers& other) {
  whole_digits_ = std::max(whole_digits_, other.whole_digits_);
  places_ = std::max(places_, other.places_);
  written_places_ = std::max(written_places_, other.written_places_);
  least_integer_ = std::min(least_integer_, other.least_integer_);
  greatest_integer_ = std::max(greatest_integer_, other.greatest_integer_);
  beyond_long_ |= other.beyond_long_;
  beyond_double_ |= other.beyond_double_;
  written_as_floating_ |= other.written_as_floating_;
}

Choice Numbers::Choose(std::string_view name) const {
  const auto decimal = [](int precision, int scale) {
    return Choice{Type::Decimal(precision, scale),
                  scale == 0 ? "" : fmt::format("a value with over {} places is rounded", scale)};
  };
  const auto fits = [&](std::int64_t scale, int precision) {
    return whole_digits_ + kSpareDigits + scale <= precision;
  };
  if (!written_as_floating_) {
    if (written_places_ == 0 && whole_digits_ <= kMaxDecimalPrecision) return ChooseInteger(name);
    const auto* const scale = std::ranges::lower_bound(kUsualScales, written_places_);
    if (scale != kUsualScales.end() && fits(*scale, kMaxDecimalPrecision)) {
      return decimal(fits(*scale, kLongDigits) ? kLongDigits : kMaxDecimalPrecision, *scale);
    }
  }
  if (!beyond_double_) return {Type::Of(TypeKind::kDouble)};
  const std::int64_t spare = kMaxDecimalPrecision - whole_digits_ - places_;
  if (spare < 0) {
    return {Type::Of(TypeKind::kJson), "numbers that no decimal or double holds, kept as written"};
  }
  Choice choice = decimal(kMaxDecimalPrecision, static_cast<int>(places_ + (spare / 2)));
  choice.remark = "a double would lose digits";
  return choice;
}

Choice Numbers::ChooseInteger(std::string_view name) const {
  if (beyond_long_) return {Type::Decimal(kMaxDecimalPrecision, 0), "too large for a long"};
  Choice choice{Type::Of(TypeKind::kInt64)};
  if (NamesAnId(name)) return choice;
  if (whole_digits_ + kSpareDigits <= kIntDigits) choice.type.kind = TypeKind::kInt32;
  if (const std::string_view unit = EpochUnitOf(least_integer_, greatest_integer_); !unit.empty()) {
    choice.remark =
        fmt::format("if this is a time, make it a timestamptz, with '{}' in timestamp_units", unit);
  }
  return choice;
}

void Texts::Add(std::string_view text) { forms_ |= FormOf(text); }

Choice Texts::Choose() const {
  constexpr int kMicros = 6;
  const auto text = [](const char* remark) { return Choice{Type::Of(TypeKind::kString), remark}; };
  if ((forms_ & kPlain) != 0) {
    return text(forms_ == kPlain ? "" : "only some values are dates or times");
  }
  if ((forms_ & kUnfit) != 0) {
    return text("times finer than microseconds, or beyond the years 1 to 9999");
  }
  switch (forms_ & ~kShifted) {
    case kDate: return {Type::Of(TypeKind::kDate)};
    case kLocal: return {Type::Timestamp(kMicros, false)};
    case kZoned:
      return {Type::Timestamp(kMicros, true),
              forms_ == kZoned ? "" : "keeps the instant, in UTC; a string would keep the offset"};
    case kLocal | kZoned: return text("times both with and without an offset");
    default: return text("both dates and times");
  }
}

}  // namespace weir::sampler
