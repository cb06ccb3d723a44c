#include "weir/dialect/sql/tokens.h"

#include <fmt/format.h>

#include <utility>

#include "weir/base/text.h"
#include "weir/document/node.h"

namespace weir::sql {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool StartsWord(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}
bool ContinuesWord(char c) { return StartsWord(c) || IsDigit(c); }
bool ContinuesNumber(char c) { return IsDigit(c) || c == '.'; }
bool IsBlank(char c) { return std::string_view(" \t\r\n\f").contains(c); }
bool ContinuesLine(char c) { return c != '\n' && c != '\r'; }

class Tokenizer {
 public:
  Tokenizer(std::string_view sql, const Places& places) : sql_(sql), places_(places) {}

  Result<std::vector<Token>> Run() && {
    do {
      Token token;
      WEIR_ASSIGN(token.blanks, SkipBlanks());
      token.location = here();
      const std::size_t start = at_;
      WEIR_TRY(Read(token));
      token.spelling = sql_.substr(start, at_ - start);
      WEIR_TRY(MatchBrackets(token));
      tokens_.push_back(std::move(token));
    } while (tokens_.back().kind != TokenKind::kEnd);
    return std::move(tokens_);
  }

 private:
  [[nodiscard]] std::string_view rest() const { return sql_.substr(at_); }
  [[nodiscard]] Location here() const { return places_.At(at_); }

  std::string_view TakeWhile(bool (*belongs)(char)) {
    const std::size_t start = at_;
    while (at_ < sql_.size() && belongs(sql_[at_])) ++at_;
    return sql_.substr(start, at_ - start);
  }

  Result<std::string_view> SkipBlanks() {
    const std::size_t start = at_;
    const std::string_view blanks = TakeWhile(IsBlank);
    while (rest().starts_with("--") || rest().starts_with("//") || rest().starts_with("/*")) {
      WEIR_TRY(SkipComment());
      TakeWhile(IsBlank);
    }
    const std::string_view skipped = sql_.substr(start, at_ - start);
    if (skipped.size() == blanks.size()) return blanks;
    return skipped.contains('\n') ? "\n" : " ";
  }

  Status SkipComment() {
    if (rest().starts_with("/*+")) {
      return Unsupported(here(), "a SQL hint",
                         "remove it: a hint could make the job read or write elsewhere than the "
                         "contract says");
    }
    if (!rest().starts_with("/*")) {
      TakeWhile(ContinuesLine);
      return {};
    }
    const std::size_t end = sql_.find("*/", at_ + 2);
    if (end == std::string_view::npos) {
      return BadSql(here(), "this comment is never closed", "end it with */");
    }
    at_ = end + 2;
    return {};
  }

  Status Read(Token& token) {
    if (rest().empty()) return {};
    const char first = rest().front();
    if (rest().starts_with("{{") || rest().starts_with("${")) {
      return Unsupported(here(), "a placeholder in 'sql'", "write the value, or use --set");
    }
    if (first == '\'' || first == '`') return ReadQuoted(token);
    if (first == '"') {
      return BadSql(here(), "Flink SQL has no double quotes",
                    "put a name in `backticks`, and a string in 'single quotes'");
    }
    if (StartsWord(first)) {
      token.kind = TokenKind::kWord;
      token.text = TakeWhile(ContinuesWord);
      if (tokens_.empty() || !tokens_.back().Is(".")) token.keyword = Lowercase(token.text);
    } else if (IsDigit(first)) {
      token.kind = TokenKind::kNumber;
      token.text = TakeWhile(ContinuesNumber);
    } else if (first > ' ' && first <= '~' && first != '\\') {
      token.kind = TokenKind::kSymbol;
      token.text = token.keyword = sql_.substr(at_++, 1);
    } else {
      return BadSql(here(), fmt::format("{} has no meaning in SQL", Quoted(rest().substr(0, 1))),
                    "remove it");
    }
    return {};
  }

  Status ReadQuoted(Token& token) {
    const char quote = sql_[at_];
    const bool is_name = quote == '`';
    const bool has_escapes = !is_name && token.blanks.empty() && !tokens_.empty() &&
                             Lowercase(tokens_.back().text) == "e";
    token.kind = is_name ? TokenKind::kQuotedName : TokenKind::kString;
    do {
      const std::size_t end = sql_.find(quote, at_ + 1);
      if (end == std::string_view::npos) {
        return BadSql(token.location, "this quote is never closed",
                      fmt::format("end it with {0}, and write one within it as {0}{0}", quote));
      }
      token.text += sql_.substr(at_ + 1, end - at_);
      at_ = end + 1;
      // Flink's parser and its splitter of scripts would not agree on where such a string ends.
      if (has_escapes && token.text.ends_with("\\'")) {
        return Unsupported(token.location, "a backslash before a quote in an E'...' string",
                           "write a quote as '', and a last backslash as \\134");
      }
    } while (rest().starts_with(quote));
    token.text.pop_back();
    if (is_name && (token.text.empty() || !std::ranges::all_of(token.text, ContinuesLine))) {
      return BadSql(token.location, "a name in backticks cannot be empty or span lines",
                    "close it with a backtick");
    }
    return {};
  }

  Status MatchBrackets(const Token& token) {
    if (token.opens()) {
      open_.push_back(tokens_.size());
      if (open_.size() <= kMaxBracketDepth) return {};
      return BadSql(token.location,
                    fmt::format("brackets nest deeper than {} levels", kMaxBracketDepth),
                    "name the inner queries with WITH");
    }
    if (token.closes()) {
      if (open_.empty() || tokens_[open_.back()].Is("(") != token.Is(")")) {
        return BadSql(token.location, fmt::format("this '{}' closes nothing", token.text),
                      "pair the brackets");
      }
      open_.pop_back();
    } else if (!open_.empty() && (token.kind == TokenKind::kEnd || token.Is(";"))) {
      const Token& opener = tokens_[open_.back()];
      return BadSql(opener.location, fmt::format("this '{}' is never closed", opener.text),
                    "pair the brackets");
    }
    return {};
  }

  std::string_view sql_;
  const Places& places_;
  std::size_t at_ = 0;
  std::vector<Token> tokens_;
  /// The indexes of the brackets that are open.
  std::vector<std::size_t> open_;
};

}  // namespace

Result<std::vector<Token>> Tokenize(std::string_view sql, const Places& places) {
  if (std::ssize(sql) > kMaxSqlBytes) {
    return BadSql(places.At(0), "the SQL is larger than the limit of " + FormatSize(kMaxSqlBytes),
                  "divide the work among several builds");
  }
  return Tokenizer(sql, places).Run();
}

std::unexpected<Error> BadSql(const Location& location, std::string message, std::string hint) {
  return Fail(ErrorKind::kInvalid, "bad-sql", std::move(message), std::move(hint), location);
}

std::unexpected<Error> Unsupported(const Location& location, std::string_view what,
                                   std::string hint) {
  return Fail(ErrorKind::kInvalid, "not-supported", fmt::format("{} is not supported", what),
              std::move(hint), location);
}

}  // namespace weir::sql
