#include "weir/dialect/sql/query_text.h"

#include <fmt/format.h>

#include <vector>

#include "weir/dialect/sql/select.h"

namespace weir::sql {
namespace {

/// The last token of each UNNEST that has no alias.
std::vector<const Token*> FindNamelessUnnests(Tokens query) {
  std::vector<const Token*> ends;
  // For each open bracket, whether it is an UNNEST's.
  std::vector<bool> open;
  const Token* before = nullptr;
  for (Cursor cursor(query); !cursor.at_end();) {
    const Token& token = cursor.Next();
    if (token.opens()) open.push_back(before != nullptr && before->Is("unnest"));
    before = &token;
    if (!token.closes() || open.empty()) continue;
    const bool ends_unnest = open.back();
    open.pop_back();
    if (!ends_unnest) continue;
    const Token* last = cursor.Take({"with", "ordinality"}) ? &token + 2 : &token;
    const Token& next = cursor.Peek();
    if (!next.Is("as") && (!next.is_name() || IsReserved(next))) ends.push_back(last);
  }
  return ends;
}

}  // namespace

std::string QueryText(Tokens query) {
  const std::vector<const Token*> ends = FindNamelessUnnests(query);
  auto end = ends.begin();
  std::string text;
  for (const Token& token : query.first(query.size() - 1)) {
    if (!text.empty()) text += token.blanks;
    text += token.spelling;
    if (end != ends.end() && *end == &token) {
      text += fmt::format(" AS `unnest {}`", ++end - ends.begin());
    }
  }
  return text;
}

}  // namespace weir::sql
