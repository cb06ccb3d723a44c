#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "weir/base/short_bytes.h"

namespace simdjson::internal {
class dom_parser_implementation;  // NOLINT(readability-identifier-naming)
}

namespace weir::json {

/// A cursor over the tokens of one JSON text, which simdjson's first stage finds.
///
/// That stage is where simdjson's vector code is: it is chosen at run time, needs no padding, and
/// checks UTF-8 and the ends of strings. On-Demand, its usual second stage, is fixed at compile
/// time and does not check what it skips, so the decoder walks the tokens itself.
class Tokens {
 public:
  /// Stands for a token, to come back to it.
  using Mark = const std::uint32_t*;

  Tokens();
  ~Tokens();
  Tokens(const Tokens&) = delete;
  Tokens& operator=(const Tokens&) = delete;

  /// Moves to the first token of `text`, or says why that is not JSON.
  [[nodiscard]] std::optional<std::string_view> Index(std::string_view text);

  [[nodiscard]] bool at_end() const { return at_ == end_; }
  /// The token's first character, or NUL at the end.
  [[nodiscard]] char Peek() const { return at_end() ? '\0' : text_[*at_]; }

  /// Moves past the token if it starts with `c`.
  bool Consume(char c) {
    const bool found = Peek() == c;
    at_ += found ? 1 : 0;
    return found;
  }

  /// Moves past the token if it is a string that finding the tokens has checked in full.
  bool SkipPlainString() { return !has_backslash_ && Consume('"'); }

  /// Moves past a key and its colon, if they are written just so. The key has no escape.
  bool ConsumeKey(std::string_view written) {
    if (text_.size() - *at_ < written.size()) return false;
    if (!SameBytes(written, {text_.data() + *at_, written.size()})) return false;
    at_ += 2;
    return true;
  }

  /// Moves past the token, which is not the end, and returns it. A string has its quotes.
  std::string_view Take() {
    ++at_;
    return Since(at_ - 1);
  }

  /// The text from a token up to the current one.
  [[nodiscard]] std::string_view Since(Mark start) const { return Between(start, at_); }

  [[nodiscard]] std::string_view Between(Mark start, Mark end) const {
    const char* const first = text_.data() + *start;
    const char* last = text_.data() + *end;
    while (last - first > 1 && IsSpace(last[-1])) --last;
    return {first, last};
  }

  [[nodiscard]] Mark mark() const { return at_; }
  [[nodiscard]] Mark end() const { return end_; }
  void Rewind(Mark mark) { at_ = mark; }
  /// The text from the current token on.
  [[nodiscard]] std::string_view rest() const { return text_.substr(*at_); }
  [[nodiscard]] std::size_t byte_offset() const { return *at_; }

  /// Whether a string holds an escape. Most texts have none at all, which is known at once.
  [[nodiscard]] bool IsEscaped(std::string_view string) const {
    return has_backslash_ && string.contains('\\');
  }

 private:
  static bool IsSpace(char c) {
    return static_cast<unsigned char>(c) <= ' ' &&
           (c == ' ' || c == '\n' || c == '\r' || c == '\t');
  }

  std::unique_ptr<simdjson::internal::dom_parser_implementation> indexer_;
  std::string_view text_;
  Mark at_ = nullptr;
  /// Points to the length of the text.
  Mark end_ = nullptr;
  bool has_backslash_ = false;
};

}  // namespace weir::json
