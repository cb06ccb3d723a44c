#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/base/units.h"
#include "weir/dialect/sql/places.h"

namespace weir::sql {

inline constexpr std::int64_t kMaxSqlBytes = 256 * kKiB;
inline constexpr std::size_t kMaxBracketDepth = 64;

enum class TokenKind : std::uint8_t { kWord, kQuotedName, kString, kNumber, kSymbol, kEnd };

struct Token {
  TokenKind kind = TokenKind::kEnd;
  /// Less its quotes.
  std::string text;
  /// A symbol, or in lower case a word that may be a keyword. One that follows a dot is none.
  std::string keyword;
  /// As it was written, and the blanks before it. One blank stands for those with a comment.
  std::string_view spelling;
  std::string_view blanks;
  Location location;

  [[nodiscard]] bool Is(std::string_view wanted) const { return keyword == wanted; }
  [[nodiscard]] bool IsAny(std::initializer_list<std::string_view> wanted) const {
    return std::ranges::contains(wanted, keyword);
  }
  [[nodiscard]] bool is_name() const {
    return kind == TokenKind::kWord || kind == TokenKind::kQuotedName;
  }
  [[nodiscard]] bool opens() const { return IsAny({"(", "["}); }
  [[nodiscard]] bool closes() const { return IsAny({")", "]"}); }
};

/// The last is of the kind kEnd, or is a semicolon.
using Tokens = std::span<const Token>;

/// Splits Flink SQL, to which the tokens then refer. Their brackets match. Hints are refused.
Result<std::vector<Token>> Tokenize(std::string_view sql, const Places& places);

/// The error `bad-sql`.
std::unexpected<Error> BadSql(const Location& location, std::string message, std::string hint = {});
/// "`what` is not supported".
std::unexpected<Error> Unsupported(const Location& location, std::string_view what,
                                   std::string hint);

/// Reads tokens in turn, and stays at the last.
class Cursor {
 public:
  explicit Cursor(Tokens tokens) : rest_(tokens) {}

  [[nodiscard]] Tokens rest() const { return rest_; }
  [[nodiscard]] bool at_end() const { return rest_.size() == 1; }
  [[nodiscard]] const Token& Peek(std::size_t ahead = 0) const {
    return rest_[std::min(ahead, rest_.size() - 1)];
  }

  const Token& Next() {
    const Token& token = Peek();
    if (!at_end()) rest_ = rest_.subspan(1);
    return token;
  }

  /// Takes all of `keywords`, or none.
  bool Take(std::initializer_list<std::string_view> keywords) {
    if (keywords.size() >= rest_.size() ||
        !std::ranges::equal(keywords, rest_.first(keywords.size()), {}, {}, &Token::keyword)) {
      return false;
    }
    rest_ = rest_.subspan(keywords.size());
    return true;
  }

 private:
  Tokens rest_;
};

}  // namespace weir::sql
