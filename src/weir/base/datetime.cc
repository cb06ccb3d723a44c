#include "weir/base/datetime.h"

#include <fmt/format.h>

#include <chrono>

#include "weir/base/repeatable.h"

namespace weir {
namespace {

constexpr std::size_t kDateLength = 10;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

/// The two digits at `at`; negative if they are not there.
int TwoDigits(std::string_view text, std::size_t at) {
  if (at + 2 > text.size() || !IsDigit(text[at]) || !IsDigit(text[at + 1])) return -1;
  return ((text[at] - '0') * 10) + (text[at + 1] - '0');
}

/// Seconds east of UTC, from nothing, `Z`, `+HH`, `+HHMM` or `+HH:MM`.
std::optional<int> ParseOffset(std::string_view text) {
  if (text.empty() || text == "Z" || text == "z") return 0;
  if (text[0] != '+' && text[0] != '-') return std::nullopt;
  const int hours = TwoDigits(text, 1);
  int minutes = -1;
  if (text.size() == 3) minutes = 0;
  if (text.size() == 5) minutes = TwoDigits(text, 3);
  if (text.size() == 6 && text[3] == ':') minutes = TwoDigits(text, 4);
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return std::nullopt;
  return (text[0] == '-' ? -60 : 60) * ((hours * 60) + minutes);
}

/// A time of day in UTC, which its offset may have moved into a neighbouring day.
std::optional<Instant> ParseClock(std::string_view text) {
  if (text.size() < 8 || text[2] != ':' || text[5] != ':') return std::nullopt;
  const int hour = TwoDigits(text, 0);
  const int minute = TwoDigits(text, 3);
  const int second = TwoDigits(text, 6);
  // A leap second is refused: no column type can hold it without changing it.
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59) {
    return std::nullopt;
  }
  Instant clock{.seconds = (hour * 3600) + (minute * 60) + second};
  std::size_t at = 8;
  if (at < text.size() && text[at] == '.') {
    const std::size_t first = ++at;
    for (int weight = 100'000'000; at < text.size() && IsDigit(text[at]); ++at, weight /= 10) {
      clock.nanos += (text[at] - '0') * weight;
      clock.finer_than_nanos |= weight == 0 && text[at] != '0';
    }
    if (at == first) return std::nullopt;
  }
  const std::optional<int> offset = ParseOffset(text.substr(at));
  if (!offset) return std::nullopt;
  clock.seconds -= *offset;
  return clock;
}

}  // namespace

std::optional<std::int32_t> ParseDate(std::string_view text) {
  if (text.size() != kDateLength || text[4] != '-' || text[7] != '-') return std::nullopt;
  const int century = TwoDigits(text, 0);
  const int year = TwoDigits(text, 2);
  const int month = TwoDigits(text, 5);
  const int day = TwoDigits(text, 8);
  if (century < 0 || year < 0 || month < 0 || day < 0) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year((century * 100) + year) / month / day;
  if (!date.ok()) return std::nullopt;
  return static_cast<std::int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
}

std::optional<Instant> ParseTime(std::string_view text) {
  std::optional<Instant> clock = ParseClock(text);
  if (clock) clock->seconds = FloorModulo(clock->seconds, kSecondsPerDay);
  return clock;
}

std::optional<Instant> ParseTimestamp(std::string_view text) {
  if (text.size() <= kDateLength) return std::nullopt;
  const char separator = text[kDateLength];
  if (separator != 'T' && separator != 't' && separator != ' ') return std::nullopt;
  const std::optional<std::int32_t> days = ParseDate(text.substr(0, kDateLength));
  std::optional<Instant> instant = ParseClock(text.substr(kDateLength + 1));
  if (!days || !instant) return std::nullopt;
  instant->seconds += *days * kSecondsPerDay;
  return instant;
}

std::string FormatDate(std::int32_t days) {
  // std::chrono::year holds 16 bits, so whole 400-year cycles are set aside first.
  constexpr std::int64_t kDaysPerCycle = 146'097;
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(FloorModulo(days, kDaysPerCycle)))};
  const std::int64_t year =
      static_cast<int>(date.year()) + (400 * FloorDivide(days, kDaysPerCycle));
  return fmt::format("{:0{}}-{:02}-{:02}", year, year < 0 ? 5 : 4,
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string FormatTime(Instant since_midnight, int digits) {
  const std::int64_t seconds = since_midnight.seconds;
  std::string text = fmt::format("{:02}:{:02}:{:02}.{:09}", seconds / 3600, seconds / 60 % 60,
                                 seconds % 60, since_midnight.nanos);
  text.resize(text.size() - (digits == 0 ? 10 : 9 - digits));
  return text;
}

std::string FormatTimestamp(Instant instant, int digits, char separator) {
  const auto days = static_cast<std::int32_t>(FloorDivide(instant.seconds, kSecondsPerDay));
  instant.seconds = FloorModulo(instant.seconds, kSecondsPerDay);
  return FormatDate(days) + separator + FormatTime(instant, digits);
}

std::int64_t NowMillis() {
  if (Repeatable* repeatable = Repeatable::Current()) return repeatable->NextMillis();
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

}  // namespace weir
