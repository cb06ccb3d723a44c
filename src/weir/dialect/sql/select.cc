#include "weir/dialect/sql/select.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "weir/base/text.h"
#include "weir/dialect/sql/query_text.h"
#include "weir/dialect/sql/statement.h"
#include "weir/dialect/sql/tables.h"
#include "weir/dialect/sql/types.h"
#include "weir/document/node.h"

namespace weir::sql {
namespace {

constexpr std::size_t kLongestShown = 60;

bool StartsJoin(const Token& token) {
  return token.IsAny({",", "join", "cross", "inner", "left", "right", "full", "natural", "outer"});
}

bool IsOperatorWord(const Token& token) {
  return token.IsAny({"and", "or", "not", "is", "in", "like", "between", "similar", "over"});
}

/// A path of a mapping has no way to spell any other.
bool IsPlainKey(std::string_view key) {
  return !key.empty() && std::ranges::none_of(key, [](char c) {
    return c == '\'' || c == '\\' || c == '\x7f' || static_cast<unsigned char>(c) < ' ';
  });
}

class SelectParser {
 public:
  explicit SelectParser(Tokens query) : cursor_(query) {}

  Mappable<Select> Run() {
    Select select;
    WEIR_TRY(Expect("select"));
    cursor_.Take({"all"});
    do {
      WEIR_ASSIGN(Item item, ParseValue());
      if (!item.is_star) {
        WEIR_ASSIGN(item.alias, ParseAlias());
      }
      select.items.push_back(std::move(item));
    } while (cursor_.Take({","}));
    WEIR_TRY(Expect("from"));
    WEIR_ASSIGN(select.table, ParseTable());
    if (TakeUnnest()) {
      WEIR_ASSIGN(select.unnest, ParseUnnest());
    }
    if (cursor_.at_end()) return select;
    if (TakeUnnest()) return std::unexpected("a second UNNEST");
    if (!EndsTables(cursor_.Peek())) return Beyond();
    select.further_clause = DescribeNext();
    return select;
  }

 private:
  [[nodiscard]] std::string DescribeNext() const {
    static const std::map<std::string_view, std::string_view> phrases = {
        {"where", "a WHERE clause"},   {"group", "a GROUP BY clause"},
        {"having", "a HAVING clause"}, {"order", "an ORDER BY clause"},
        {"with", "a WITH clause"},     {"limit", "a LIMIT"},
        {"union", "a UNION"},          {"distinct", "DISTINCT"},
        {"case", "a CASE expression"}, {"left", "a LEFT JOIN"},
        {"select", "a subquery"},      {"table", "a table function"}};
    const Token& token = cursor_.Peek();
    const std::string shown = Printable(token.spelling, kLongestShown);
    const bool is_call = token.is_name() && cursor_.Peek(1).Is("(");
    if (is_call && (token.IsAny({"left", "right"}) || !IsReserved(token)) && !token.Is("case")) {
      return "the function " + shown;
    }
    if (const auto phrase = phrases.find(token.keyword); phrase != phrases.end()) {
      return std::string(phrase->second);
    }
    if (cursor_.at_end()) return "an unfinished query";
    if (StartsJoin(token)) return "a join";
    if (token.kind == TokenKind::kString || token.kind == TokenKind::kNumber) {
      return "the literal " + shown;
    }
    if (token.opens()) return token.Is("(") ? "parentheses" : "a subscript";
    if (token.kind == TokenKind::kSymbol || IsOperatorWord(token)) {
      return "an expression with " + Quoted(token.spelling);
    }
    return Quoted(token.spelling);
  }

  [[nodiscard]] std::unexpected<std::string> Beyond() const {
    return std::unexpected(DescribeNext());
  }

  Mappable<void> Expect(std::string_view keyword) {
    if (cursor_.Take({keyword})) return {};
    return Beyond();
  }

  [[nodiscard]] bool AtName() const {
    return cursor_.Peek().is_name() && !IsReserved(cursor_.Peek());
  }

  Mappable<std::string> ParseAlias() {
    if (!cursor_.Take({"as"})) return AtName() ? cursor_.Next().text : "";
    if (!cursor_.Peek().is_name()) return Beyond();
    return cursor_.Next().text;
  }

  /// The tokenizer has bounded the depth of brackets, and so of these calls.
  Mappable<Item> ParseValue() {
    const bool is_cast = cursor_.Take({"cast", "("});
    if (!is_cast && !cursor_.Take({"("})) return ParsePath();
    WEIR_ASSIGN(Item item, ParseValue());
    if (item.is_star) return std::unexpected("a * in parentheses");
    if (is_cast) {
      if (item.cast) return std::unexpected("a CAST of a CAST");
      WEIR_TRY(Expect("as"));
      WEIR_TRY(ParseCast(item));
    }
    WEIR_TRY(Expect(")"));
    return item;
  }

  Mappable<void> ParseCast(Item& item) {
    const Tokens type = cursor_.rest();
    item.cast_location = type.front().location;
    item.cast = ParseCastType(cursor_);
    if (item.cast && cursor_.Peek().Is(")")) return {};
    std::size_t length = 0;
    for (int depth = 0; depth > 0 || !type[length].closes(); ++length) {
      depth += static_cast<int>(type[length].opens()) - static_cast<int>(type[length].closes());
    }
    return std::unexpected("a CAST to " +
                           Printable(QueryText(type.first(length + 1)), kLongestShown));
  }

  Mappable<Item> ParsePath() {
    Item item{.location = cursor_.Peek().location};
    if (IsValueKeyword(cursor_.Peek())) return Beyond();
    do {
      item.is_star = cursor_.Take({"*"});
      if (item.is_star) return item;
      if (!AtName() || cursor_.Peek(1).Is("(")) return Beyond();
      item.path.push_back({.name = cursor_.Next().text});
      while (cursor_.Take({"["})) {
        const Token& key = cursor_.Next();
        if (key.kind == TokenKind::kNumber) return std::unexpected("an index into an array");
        if (key.kind != TokenKind::kString || !cursor_.Take({"]"})) {
          return std::unexpected("a subscript that is computed");
        }
        if (!IsPlainKey(key.text)) return std::unexpected("the map key " + Quoted(key.text));
        item.path.push_back({.name = key.text, .is_key = true});
      }
    } while (cursor_.Take({"."}));
    return item;
  }

  Mappable<std::string> ParseTable() {
    if (cursor_.Peek().Is("(")) return std::unexpected("a subquery");
    if (!AtName() || cursor_.Peek(1).Is("(")) return Beyond();
    const std::string& name = cursor_.Next().text;
    WEIR_ASSIGN(const std::string alias, ParseAlias());
    if (cursor_.Peek().Is("(")) return std::unexpected("new names for the stream's columns");
    return alias.empty() ? name : alias;
  }

  bool TakeUnnest() {
    Cursor ahead = cursor_;
    if (!ahead.Take({","}) && !ahead.Take({"cross", "join"})) return false;
    ahead.Take({"lateral"});
    if (!ahead.Take({"unnest", "("})) return false;
    cursor_ = ahead;
    return true;
  }

  Mappable<Unnest> ParseUnnest() {
    Unnest unnest;
    WEIR_ASSIGN(unnest.array, ParsePath());
    if (unnest.array.is_star) return std::unexpected("a * in parentheses");
    if (cursor_.Peek().Is(",")) return std::unexpected("an UNNEST of several arrays");
    WEIR_TRY(Expect(")"));
    if (cursor_.Peek().Is("with")) return std::unexpected("WITH ORDINALITY");
    WEIR_ASSIGN(unnest.alias, ParseAlias());
    if (unnest.alias.empty() || !cursor_.Take({"("})) return unnest;
    Result<std::vector<Written>> columns = ParseNames(cursor_, ",");
    if (!columns) return Beyond();
    unnest.columns = *std::move(columns);
    WEIR_TRY(Expect(")"));
    return unnest;
  }

  Cursor cursor_;
};

}  // namespace

bool IsReserved(const Token& token) {
  return EndsTables(token) || StartsJoin(token) || IsOperatorWord(token) ||
         token.IsAny({"select", "distinct", "from", "as", "on", "with", "for", "table", "lateral",
                      "unnest", "match_recognize", "tablesample"});
}

Mappable<Select> ParseSelect(Tokens query) { return SelectParser(query).Run(); }

bool IsValueKeyword(const Token& token) {
  return token.IsAny({"null", "true", "false", "unknown", "not", "case", "interval", "array", "map",
                      "multiset", "pi", "localtime", "localtimestamp", "current_date",
                      "current_time", "current_timestamp"});
}

}  // namespace weir::sql
