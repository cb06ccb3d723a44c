#include "weir/document/hocon/scanner.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>

#include "weir/base/text.h"
#include "weir/base/utf16.h"
#include "weir/document/regex.h"

namespace weir::hocon {
namespace {

constexpr std::string_view kLongQuote = R"(""")";

/// The bytes of the space that `text` starts with; 0 if it starts with none.
std::size_t SpaceLength(std::string_view text) {
  static constexpr std::array<std::string_view, 19> kWide = {
      "\u00A0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004",
      "\u2005", "\u2006", "\u2007", "\u2008", "\u2009", "\u200A", "\u2028",
      "\u2029", "\u202F", "\u205F", "\u3000", "\uFEFF"};
  if (text.empty()) return 0;
  if (static_cast<unsigned char>(text[0]) < 0x80) {
    return std::string_view(" \t\r\v\f\x1C\x1D\x1E\x1F").contains(text[0]) ? 1 : 0;
  }
  const auto* const space =
      std::ranges::find_if(kWide, [&](std::string_view wide) { return text.starts_with(wide); });
  return space == kWide.end() ? 0 : space->size();
}

bool StartsWord(std::string_view text) {
  return !text.empty() && !std::string_view("\"{}[]:=,#\n").contains(text[0]) &&
         !IsReserved(text[0]) && !text.starts_with("//") && SpaceLength(text) == 0;
}

/// The `\uXXXX` that `text` starts with.
std::optional<std::uint32_t> CodeUnit(std::string_view text) {
  if (!text.starts_with("\\u") || text.size() < 6) return std::nullopt;
  std::uint32_t unit = 0;
  const std::string_view digits = text.substr(2, 4);
  const char* const end = std::to_address(digits.end());
  if (std::from_chars(std::to_address(digits.begin()), end, unit, 16).ptr != end) {
    return std::nullopt;
  }
  return unit;
}

/// One character, from its code units in UTF-16.
void AppendCharacter(std::initializer_list<std::uint32_t> units, std::string& text) {
  std::string bytes;
  for (const std::uint32_t unit : units) {
    bytes += {static_cast<char>(unit >> 8U), static_cast<char>(unit)};
  }
  AppendFromUtf16(bytes, std::endian::big, /*last=*/true, text);
}

}  // namespace

bool IsNumber(std::string_view word) {
  static const Regex fraction(R"(\A(?:-?\d++\.?+\d*+|-\.\d++)(?:[eE][-+]?\d++)?\z)");
  if (word.find_first_of(".eE") == std::string_view::npos) return ParseInt64(word).has_value();
  return fraction.Matches(word);
}

bool IsReserved(char c) { return std::string_view("$+`^?!@*&\\").contains(c); }

bool Scanner::AtWord() const { return StartsWord(rest_); }

std::string_view Scanner::Advance(std::size_t bytes) {
  const std::string_view taken = rest_.substr(0, bytes);
  rest_.remove_prefix(taken.size());
  for (const char c : taken) {
    if (c == '\n') {
      ++location_.line;
      location_.column = 1;
    } else if ((static_cast<unsigned char>(c) & 0xC0U) != 0x80U) {
      ++location_.column;
    }
  }
  return taken;
}

bool Scanner::Take(std::string_view text) { return At(text) && !Advance(text.size()).empty(); }

std::string_view Scanner::TakeSpace() {
  std::size_t end = 0;
  while (const std::size_t length = SpaceLength(rest_.substr(end))) end += length;
  return Advance(end);
}

bool Scanner::SkipBlank() {
  const int line = location_.line;
  do {
    TakeSpace();
    if (At("#") || At("//")) Advance(rest_.find('\n'));
  } while (Take("\n"));
  return location_.line != line;
}

std::string_view Scanner::TakeWord() {
  // The sign of an exponent is the one place for a plus.
  const std::size_t number = std::min(rest_.find_first_not_of("0123456789eE+-."), rest_.size());
  std::size_t end = AtWord() && IsNumber(rest_.substr(0, number)) ? number : 0;
  while (StartsWord(rest_.substr(end))) ++end;
  return Advance(end);
}

Result<std::string> Scanner::TakeString() {
  if (At(kLongQuote)) return TakeLongString();
  const Scanner opening = *this;
  Advance(1);
  std::string text;
  while (!Take("\"")) {
    if (at_end() || At("\n")) {
      return opening.Wrong("this string does not end on its line",
                           "close it, or put text of several lines in three quotes");
    }
    if (static_cast<unsigned char>(rest_[0]) < ' ') {
      return Wrong("a string cannot hold a control character", R"(write it as \t or \u0001)");
    }
    if (At("\\")) {
      WEIR_TRY(TakeEscape(text));
    } else {
      text += Advance(1);
    }
  }
  return text;
}

Result<std::string> Scanner::TakeLongString() {
  const std::size_t close = rest_.find(kLongQuote, kLongQuote.size());
  if (close == std::string_view::npos) return Wrong("these three quotes are never closed");
  // Of a longer run of quotes, the last three close.
  const std::string_view whole = Advance(rest_.find_first_not_of('"', close));
  return std::string(whole.substr(kLongQuote.size(), whole.size() - (2 * kLongQuote.size())));
}

Status Scanner::TakeEscape(std::string& text) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  if (rest_.size() > 1 && kLetters.contains(rest_[1])) {
    text += kMeanings[kLetters.find(Advance(2)[1])];
    return {};
  }
  const std::optional<std::uint32_t> unit = CodeUnit(rest_);
  if (!unit) {
    return Wrong("this backslash begins no escape",
                 R"(write a backslash as \\, and a character's code as \u0001)");
  }
  if (*unit < 0xD800 || *unit > 0xDFFF) {
    AppendCharacter({*unit}, text);
    Advance(6);
    return {};
  }
  const std::uint32_t low = CodeUnit(rest_.substr(6)).value_or(0);
  if (*unit > 0xDBFF || low < 0xDC00 || low > 0xDFFF) {
    return Wrong("this escape is half of a surrogate pair");
  }
  AppendCharacter({*unit, low}, text);
  Advance(12);
  return {};
}

std::unexpected<Error> Scanner::Wrong(std::string message, std::string hint) const {
  return Fail(ErrorKind::kInvalid, "syntax-error", std::move(message), std::move(hint), location_);
}

}  // namespace weir::hocon
