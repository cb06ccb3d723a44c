#include "mutate_text.h"

#include <array>
#include <cctype>
#include <random>

namespace weir::fuzz {
namespace {

// clang-format off
constexpr auto kOddValues = std::to_array<std::string_view>({
    "", "null", "true", "\"\"", "\"a.b\"", "\"é\\n\"", "\"${SET}\"", "\"${UNSET}\"",
    "[]", "{}", "[[]]", "[{}]", "[null]", "{\"\": 0}",
    "0", "-1", "1.5", "1e99", "39", "2147483647", "2147483648", "-2147483648",
    "9223372036854775807", "9223372036854775808", "-9223372036854775808"});
// clang-format on

bool IsInWord(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string_view LineAt(std::string_view text, std::size_t at) {
  text.remove_prefix(text.substr(0, at).rfind('\n') + 1);
  return text.contains('\n') ? text.substr(0, text.find('\n') + 1) : text;
}

/// From the bracket at the start of `text` to the one that closes it.
std::string_view Bracketed(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[' || text[at] == '{') ++depth;
    if (text[at] == ']' || text[at] == '}') --depth;
    if (depth == 0) return text.substr(0, at + 1);
  }
  return text;
}

/// The first bracket or word from `at` on. A word comes with the quotes that it may have.
std::string_view ValueAt(std::string_view text, std::size_t at) {
  for (; at < text.size() && !IsInWord(text[at]); ++at) {
    if (text[at] == '[' || text[at] == '{') return Bracketed(text.substr(at));
  }
  std::size_t end = at;
  while (at > 0 && IsInWord(text[at - 1])) --at;
  while (end < text.size() && IsInWord(text[end])) ++end;
  const bool is_quoted = text.substr(0, at).ends_with('"') && text.substr(end).starts_with('"');
  return is_quoted ? text.substr(at - 1, end - at + 2) : text.substr(at, end - at);
}

}  // namespace

std::string MutateText(std::string_view text, unsigned seed) {
  std::minstd_rand random(seed);
  const auto anywhere = [&] { return random() % text.size(); };
  const auto replaced = [&](std::string_view piece, std::string_view with) {
    return std::string(text).replace(piece.data() - text.data(), piece.size(), with);
  };
  const std::string_view line = LineAt(text, anywhere());
  const std::string_view value = ValueAt(text, anywhere());
  switch (random() % 8) {
    case 0: return replaced(line, "");
    case 1: return replaced(line.substr(0, 0), LineAt(text, anywhere()));
    case 2:
    case 3:
    case 4: return replaced(value, ValueAt(text, anywhere()));
    default: return replaced(value, kOddValues[random() % kOddValues.size()]);
  }
}

}  // namespace weir::fuzz
