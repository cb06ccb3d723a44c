#include "weir/dialect/sql/select_list.h"

#include <algorithm>
#include <cstddef>

#include "weir/dialect/sql/select.h"
#include "weir/dialect/sql/tables.h"
#include "weir/document/node.h"

namespace weir::sql {
namespace {

using Headings = std::optional<std::vector<Heading>>;

/// Passes one token, or a pair of brackets with all that is within them.
void SkipTerm(Cursor& cursor) {
  int depth = 0;
  do {
    const Token& token = cursor.Next();
    depth += static_cast<int>(token.opens()) - static_cast<int>(token.closes());
  } while (depth > 0);
}

std::span<const Token> TakeItem(Cursor& cursor) {
  const Tokens start = cursor.rest();
  while (!cursor.at_end() && !cursor.Peek().IsAny({",", "from", "union"})) {
    if (!cursor.Take({"distinct", "from"})) SkipTerm(cursor);
  }
  return start.first(start.size() - cursor.rest().size());
}

bool IsPath(std::span<const Token> item) {
  for (std::size_t i = 0; i < item.size(); ++i) {
    if (i % 2 == 0 ? !item[i].is_name() : !item[i].Is(".")) return false;
  }
  return item.size() % 2 == 1 && !IsValueKeyword(item.front());
}

Heading HeadingOf(std::span<const Token> item) {
  Heading heading{.location = item.front().location};
  const std::span<const Token> value = item.first(item.size() - 1);
  if (!item.back().is_name() || item.back().Is("end")) return heading;
  heading.is_alias = !value.empty() && (value.back().IsAny({"as", ")", "]"}) || IsPath(value));
  if (heading.is_alias || IsPath(item)) heading.name = item.back().text;
  return heading;
}

}  // namespace

Result<Headings> FindHeadings(Tokens query) {
  Cursor cursor(query);
  while (!cursor.Take({"select"})) {
    if (cursor.at_end() || EndsTables(cursor.Peek())) return Headings();
    SkipTerm(cursor);
  }
  if (!cursor.Take({"distinct"})) cursor.Take({"all"});
  std::vector<Heading> headings;
  bool has_star = false;
  do {
    const std::span<const Token> item = TakeItem(cursor);
    if (item.empty()) {
      return BadSql(cursor.Peek().location, "the SELECT lacks a column here",
                    "name one, or remove the comma before it");
    }
    if (EndsTables(item.front())) {
      return BadSql(item.front().location, Quoted(item.front().text) + " is a reserved word",
                    "put a column of that name in `backticks`");
    }
    has_star = has_star || item.back().Is("*");
    headings.push_back(HeadingOf(item));
  } while (cursor.Take({","}));
  return has_star ? Headings() : Headings(std::move(headings));
}

}  // namespace weir::sql
