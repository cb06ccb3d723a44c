#include "weir/dialect/sql/statement.h"

#include <fmt/format.h>

#include <algorithm>

#include "weir/document/node.h"

namespace weir::sql {
namespace {

constexpr const char* kOneStatement = "write one INSERT INTO ... SELECT, or one SELECT";

bool StartsQuery(const Token& token) {
  return token.IsAny({"select", "with", "(", "values", "table"});
}

std::unexpected<Error> Expected(std::string_view wanted, const Token& found) {
  return BadSql(found.location,
                fmt::format("expected {}, but {}", wanted,
                            found.kind == TokenKind::kEnd ? "the SQL ends"
                                                          : "found " + Quoted(found.spelling)),
                kOneStatement);
}

Status RefuseOtherStatement(const Cursor& cursor) {
  const Token& first = cursor.Peek();
  if (first.Is("insert") && cursor.Peek(1).Is("overwrite")) {
    return Unsupported(first.location, "INSERT OVERWRITE",
                       "write INSERT INTO: a stream adds to its table");
  }
  if (!first.IsAny({"add",      "alter",  "analyze",  "begin",  "call",    "compile", "create",
                    "delete",   "desc",   "describe", "drop",   "execute", "explain", "load",
                    "merge",    "remove", "replace",  "reset",  "set",     "show",    "stop",
                    "truncate", "unload", "update",   "upsert", "use"})) {
    return {};
  }
  return Unsupported(first.location, fmt::format("the SQL statement {}", Quoted(first.text)),
                     fmt::format("{}; weir declares the tables from the contract", kOneStatement));
}

Status ParseInsert(Cursor& cursor, Statement& statement) {
  if (!cursor.Take({"into"})) return Expected("INTO", cursor.Peek());
  if (StartsQuery(cursor.Peek())) return Expected("the output's name", cursor.Peek());
  WEIR_ASSIGN(statement.target, ParseNames(cursor, "."));
  if (cursor.Peek().Is("partition")) {
    return Unsupported(cursor.Peek().location, "PARTITION in an INSERT",
                       "select the partition's columns like any other");
  }
  if (!StartsQuery(cursor.Peek(1)) && cursor.Take({"("})) {
    WEIR_ASSIGN(statement.columns, ParseNames(cursor, ","));
    if (!cursor.Take({")"})) return Expected("',' or ')'", cursor.Peek());
  }
  return {};
}

}  // namespace

Result<Statement> ParseStatement(Tokens tokens) {
  WEIR_TRY(RefuseOtherStatement(Cursor(tokens)));
  const auto ends = [](const Token& token) {
    return token.Is(";") || token.kind == TokenKind::kEnd;
  };
  const auto end = std::ranges::find_if(tokens, ends);
  if (const auto next = std::find_if_not(end, tokens.end(), ends); next != tokens.end()) {
    return Unsupported(next->location, "a second SQL statement", kOneStatement);
  }
  Cursor cursor(Tokens(tokens.begin(), end + 1));
  Statement statement;
  if (cursor.Take({"insert"})) WEIR_TRY(ParseInsert(cursor, statement));
  statement.query = cursor.rest();
  // Behind the INSERT that Flink gets, anything else in brackets would be a list of columns.
  while (cursor.Peek().Is("(")) cursor.Next();
  if (!StartsQuery(cursor.Peek())) return Expected("SELECT", cursor.Peek());
  const auto insert = std::ranges::find(statement.query, "insert", &Token::keyword);
  if (insert != statement.query.end()) {
    return BadSql(insert->location, "INSERT can only begin the statement",
                  "write INSERT INTO name WITH ... SELECT ...");
  }
  return statement;
}

Result<std::vector<Written>> ParseNames(Cursor& cursor, std::string_view separator) {
  std::vector<Written> names;
  do {
    const Token& name = cursor.Next();
    if (!name.is_name()) return Expected("a name", name);
    names.push_back({.text = name.text, .location = name.location});
  } while (cursor.Take({separator}));
  return names;
}

std::string QuotedPath(const std::vector<Written>& names) {
  std::string path;
  for (const Written& name : names) path += (path.empty() ? "" : ".") + name.text;
  return Quoted(path);
}

}  // namespace weir::sql
