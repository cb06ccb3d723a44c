#include "weir/export/flink/quote.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "weir/base/text.h"

namespace weir::flink {
namespace {

constexpr std::size_t kLongestName = 256;

bool IsPrintableAscii(char16_t unit) { return unit >= ' ' && unit <= '~'; }

std::u16string ToUtf16(std::string_view text) {
  std::u16string units;
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<std::uint8_t>(text[at++]);
    const int length = std::countl_one(lead);
    std::uint32_t point = lead & (0x7FU >> length);
    for (int i = 1; i < length && at < text.size(); ++i) {
      point = (point << 6) | (static_cast<std::uint8_t>(text[at++]) & 0x3FU);
    }
    if (point > 0xFFFF) {
      units += static_cast<char16_t>(0xD800 + ((point - 0x10000) >> 10));
      point = 0xDC00 + (point & 0x3FF);
    }
    units += static_cast<char16_t>(point);
  }
  return units;
}

std::string Enclosed(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

}  // namespace

bool CanQuoteName(std::string_view name) {
  const std::u16string units = ToUtf16(name);
  return IsUtf8(name) && !Trim(name).empty() && units.size() <= kLongestName &&
         std::ranges::none_of(units, [](char16_t unit) { return unit < ' ' || unit == 0x7F; });
}

std::string QuoteName(std::string_view name) { return Enclosed(name, '`'); }

std::string QuoteText(std::string_view text) {
  const std::u16string units = ToUtf16(text);
  // Whatever splits a script takes a hint for a comment, which `*/` ends even within quotes.
  if (std::ranges::all_of(units, IsPrintableAscii) && !text.contains("*/")) {
    return Enclosed(text, '\'');
  }
  std::string escaped;
  for (const char16_t unit : units) {
    if (IsPrintableAscii(unit) && unit != '\\' && unit != '*') {
      escaped += static_cast<char>(unit);
    } else {
      escaped += fmt::format("\\{:04X}", static_cast<unsigned>(unit));
    }
  }
  return "U&" + Enclosed(escaped, '\'');
}

std::string QuoteNames(const std::vector<std::string>& names) {
  std::vector<std::string> quoted(names.size());
  std::ranges::transform(names, quoted.begin(), QuoteName);
  return fmt::format("({})", fmt::join(quoted, ", "));
}

std::string QuoteOptions(const Properties& options) {
  std::vector<std::string> lines;
  for (const auto& [name, value] : options) {
    lines.push_back(fmt::format("  {} = {}", QuoteText(name), QuoteText(value)));
  }
  return fmt::format("(\n{}\n)", fmt::join(lines, ",\n"));
}

}  // namespace weir::flink
