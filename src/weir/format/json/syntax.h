#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "weir/format/json/tokens.h"

// The grammar of RFC 8259, beyond what finding the tokens has checked.

namespace weir::json {

bool IsNumber(std::string_view token);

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
