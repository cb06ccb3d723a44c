#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/columnar/short_number.h"
#include "weir/format/json/tokens.h"

// The grammar of RFC 8259, beyond what finding the tokens has checked.

namespace weir::json {

bool IsNumber(std::string_view token);

inline std::optional<std::int64_t> ReadEightDigits(const char* at) {
  constexpr std::uint64_t kEachByte = 0x0101'0101'0101'0101;
  std::uint64_t word = LoadAt<std::uint64_t>(at) ^ (kEachByte * '0');
  if (((word | (word + (kEachByte * 6))) & (kEachByte * 0xF0)) != 0) return std::nullopt;
  // Neighbours join into twos, fours and all eight. The first digit is the lowest byte.
  word = ((word * 10) + (word >> 8U)) & 0x00FF'00FF'00FF'00FFU;
  word = ((word * 100) + (word >> 16U)) & 0x0000'FFFF'0000'FFFFU;
  return static_cast<std::uint32_t>((word * 10'000) + (word >> 32U));
}

/// The number, if the token is one that has no exponent and few enough digits.
[[gnu::always_inline]] inline std::optional<ShortNumber> ReadShortNumber(std::string_view token) {
  ShortNumber number{.negative = token.starts_with('-')};
  const char* const first = token.begin() + (number.negative ? 1 : 0);
  const char* const end = token.end();
  if (end - first > ShortNumber::kMostDigits) return std::nullopt;
  const char* at = first;
  const auto take_digits = [&] [[gnu::always_inline]] {
    for (; at != end && *at >= '0' && *at <= '9'; ++at) {
      number.digits = (number.digits * 10) + (*at - '0');
    }
  };
  take_digits();
  if (at == first || (*first == '0' && at - first > 1)) return std::nullopt;
  if (at == end) return number;
  if (*at != '.' || end - at == 1) return std::nullopt;
  ++at;
  number.scale = static_cast<int>(end - at);
  for (; end - at >= 8; at += 8) {
    const std::optional<std::int64_t> eight = ReadEightDigits(at);
    if (!eight) return std::nullopt;
    number.digits = (number.digits * 100'000'000) + *eight;
  }
  take_digits();
  if (at != end) return std::nullopt;
  return number;
}

/// A string token without its quotes.
inline std::string_view Unquoted(std::string_view token) {
  return {token.data() + 1, token.size() - 2};
}

enum class Escapes : std::uint8_t {
  kValid,
  /// The grammar allows half a surrogate pair, but UTF-8 cannot hold it.
  kLoneSurrogate,
  kInvalid,
};

/// Replaces `text` with what the inside of a string stands for.
Escapes Unescape(std::string_view escaped, std::string& text);

/// Moves past a string, and sets `text` to what it stands for, which may lie in `buffer`.
inline Escapes TakeString(Tokens& tokens, std::string_view& text, std::string& buffer) {
  text = Unquoted(tokens.Take());
  if (!tokens.IsEscaped(text)) return Escapes::kValid;
  const Escapes escapes = Unescape(text, buffer);
  text = buffer;
  return escapes;
}

/// Moves past one value, checking all of it. On failure the cursor is at the faulty token.
bool SkipValue(Tokens& tokens);

/// SkipValue that also lists, in order, the keys that a later one in their object repeats.
bool SkipValue(Tokens& tokens, std::vector<Tokens::Mark>& repeated_keys);

/// Moves past an object, if `visit` moves past each value and returns true. It gets the key as it
/// is written, with its quotes.
template <typename Visit>
bool VisitMembers(Tokens& tokens, const Visit& visit) {
  if (!tokens.Consume('{')) return false;
  if (tokens.Consume('}')) return true;
  do {
    const Tokens::Mark start = tokens.mark();
    if (tokens.Peek() != '"' || !SkipValue(tokens)) return false;
    const std::string_view key = tokens.Since(start);
    if (!tokens.Consume(':') || !visit(key)) return false;
  } while (tokens.Consume(','));
  return tokens.Consume('}');
}

}  // namespace weir::json
