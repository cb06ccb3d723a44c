#include "weir/format/json/syntax.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <span>

namespace weir::json {
namespace {

bool SkipDigits(const char*& at, const char* end) {
  const char* const first = at;
  while (at != end && *at >= '0' && *at <= '9') ++at;
  return at != first;
}

/// Takes `\uXXXX` from the front of `text`.
std::optional<std::uint32_t> TakeCodeUnit(std::string_view& text) {
  constexpr std::size_t kLength = 6;
  if (text.size() < kLength || !text.starts_with("\\u")) return std::nullopt;
  std::uint32_t unit = 0;
  const std::string_view digits = text.substr(2, 4);
  if (std::from_chars(digits.begin(), digits.end(), unit, 16).ptr != digits.end()) {
    return std::nullopt;
  }
  text.remove_prefix(kLength);
  return unit;
}

void AppendUtf8(std::uint32_t code, std::string& text) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const unsigned followers = 1 + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  text += static_cast<char>((0xFF80U >> followers) | (code >> (6 * followers)));
  for (unsigned i = followers; i > 0; --i) {
    text += static_cast<char>(0x80U | ((code >> (6 * (i - 1))) & 0x3FU));
  }
}

Escapes TakeCodePoint(std::string_view& escaped, std::string& text) {
  const auto half = [](std::uint32_t unit) { return unit & 0xFC00U; };
  constexpr std::uint32_t kHigh = 0xD800;
  constexpr std::uint32_t kLow = 0xDC00;
  const std::optional<std::uint32_t> unit = TakeCodeUnit(escaped);
  if (!unit) return Escapes::kInvalid;
  std::string_view rest = escaped;
  if (const std::uint32_t next = TakeCodeUnit(rest).value_or(0);
      half(*unit) == kHigh && half(next) == kLow) {
    escaped = rest;
    AppendUtf8(0x10000 + ((*unit - kHigh) << 10U) + (next - kLow), text);
    return Escapes::kValid;
  }
  AppendUtf8(*unit, text);
  return half(*unit) == kHigh || half(*unit) == kLow ? Escapes::kLoneSurrogate : Escapes::kValid;
}

bool SkipAnyScalar(Tokens& tokens) {
  if (tokens.at_end()) return false;
  const Tokens::Mark start = tokens.mark();
  const std::string_view token = tokens.Take();
  bool valid = false;
  if (token[0] == '"') {
    thread_local std::string discarded;
    valid = !tokens.IsEscaped(token) || Unescape(Unquoted(token), discarded) != Escapes::kInvalid;
  } else {
    valid = IsNumber(token) || token == "true" || token == "false" || token == "null";
  }
  if (!valid) tokens.Rewind(start);
  return valid;
}

[[gnu::always_inline]] inline bool SkipScalar(Tokens& tokens) {
  return tokens.SkipPlainString() || SkipAnyScalar(tokens);
}

struct IgnoreKeys {
  void OpenObject() {}
  void Key(Tokens::Mark /*mark*/) {}
  void CloseObject() {}
};

/// It keeps only the marks of the keys, so that no text makes it take much more than its size.
class FindRepeatedKeys {
 public:
  FindRepeatedKeys(const Tokens& tokens, std::vector<Tokens::Mark>& repeated)
      : tokens_(&tokens), repeated_(&repeated) {}

  void OpenObject() { first_keys_.push_back(static_cast<std::uint32_t>(keys_.size())); }
  void Key(Tokens::Mark mark) { keys_.push_back(mark); }

  void CloseObject() {
    const std::span keys = std::span(keys_).subspan(first_keys_.back());
    std::ranges::sort(keys, [&](Tokens::Mark left, Tokens::Mark right) {
      const int order = Compare(left, right);
      return order != 0 ? order < 0 : left < right;
    });
    for (std::size_t i = 1; i < keys.size(); ++i) {
      if (Compare(keys[i - 1], keys[i]) == 0) repeated_->push_back(keys[i - 1]);
    }
    keys_.resize(first_keys_.back());
    first_keys_.pop_back();
  }

 private:
  int Compare(Tokens::Mark left, Tokens::Mark right) {
    return TextOf(left, left_text_).compare(TextOf(right, right_text_));
  }

  std::string_view TextOf(Tokens::Mark key, std::string& buffer) const {
    const std::string_view written = Unquoted(tokens_->Between(key, key + 1));
    if (!tokens_->IsEscaped(written)) return written;
    Unescape(written, buffer);
    return buffer;
  }

  const Tokens* tokens_;
  std::vector<Tokens::Mark>* repeated_;
  /// Those of the open objects, and where each object's begin.
  std::vector<Tokens::Mark> keys_;
  std::vector<std::uint32_t> first_keys_;
  std::string left_text_;
  std::string right_text_;
};

/// It does not recurse, so that no nesting in a record can overflow the stack.
template <typename KeyListener>
bool SkipAny(Tokens& tokens, KeyListener listener) {
  std::string closers;
  const auto skip_key = [&] {
    if (closers.back() == ']') return true;
    const Tokens::Mark key = tokens.mark();
    if (tokens.Peek() != '"' || !SkipScalar(tokens)) return false;
    listener.Key(key);
    return tokens.Consume(':');
  };
  while (true) {
    const char first = tokens.Peek();
    if (first == '{' || first == '[') {
      tokens.Consume(first);
      const char closer = first == '{' ? '}' : ']';
      if (!tokens.Consume(closer)) {
        closers.push_back(closer);
        if (closer == '}') listener.OpenObject();
        if (!skip_key()) return false;
        continue;
      }
    } else if (!SkipScalar(tokens)) {
      return false;
    }
    for (; !closers.empty() && tokens.Consume(closers.back()); closers.pop_back()) {
      if (closers.back() == '}') listener.CloseObject();
    }
    if (closers.empty()) return true;
    if (!tokens.Consume(',') || !skip_key()) return false;
  }
}

}  // namespace

bool IsNumber(std::string_view token) {
  const char* at = token.begin();
  const char* const end = token.end();
  const auto skip = [&](char c) {
    const bool found = at != end && *at == c;
    at += found ? 1 : 0;
    return found;
  };
  skip('-');
  if (!skip('0') && !SkipDigits(at, end)) return false;
  if (skip('.') && !SkipDigits(at, end)) return false;
  if (skip('e') || skip('E')) {
    if (!skip('+')) skip('-');
    if (!SkipDigits(at, end)) return false;
  }
  return at == end;
}

Escapes Unescape(std::string_view escaped, std::string& text) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  Escapes worst = Escapes::kValid;
  text.clear();
  while (worst != Escapes::kInvalid) {
    const std::size_t backslash = escaped.find('\\');
    text += escaped.substr(0, backslash);
    if (backslash == std::string_view::npos) break;
    escaped.remove_prefix(backslash);
    // A string cannot end in a lone backslash, which would have escaped its quote.
    if (const std::size_t letter = kLetters.find(escaped[1]); letter != std::string_view::npos) {
      text += kMeanings[letter];
      escaped.remove_prefix(2);
    } else {
      worst = std::max(worst, TakeCodePoint(escaped, text));
    }
  }
  return worst;
}

bool SkipValue(Tokens& tokens) {
  const char first = tokens.Peek();
  return first == '{' || first == '[' ? SkipAny(tokens, IgnoreKeys()) : SkipScalar(tokens);
}

bool SkipValue(Tokens& tokens, std::vector<Tokens::Mark>& repeated_keys) {
  const bool valid = SkipAny(tokens, FindRepeatedKeys(tokens, repeated_keys));
  std::ranges::sort(repeated_keys);
  return valid;
}

}  // namespace weir::json
