#include "weir/dialect/sql/target.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>

#include "weir/base/text.h"
#include "weir/document/node.h"

namespace weir::sql {
namespace {

Status CheckName(const std::vector<Written>& name, const Target& target) {
  constexpr std::size_t kMostParts = 3;
  const bool is_in_database =
      name.size() == 1 || target.database.empty() || name[name.size() - 2].text == target.database;
  if (name.size() <= kMostParts && is_in_database &&
      (target.has_unknown_name || std::ranges::contains(target.names, name.back().text))) {
    return {};
  }
  return BadSql(name.front().location,
                fmt::format("the SQL inserts into {}, but the build's output is {}",
                            QuotedPath(name), Quoted(target.names.front())),
                "name the output by its exposeId or its table, or leave INSERT INTO out");
}

}  // namespace

Result<std::vector<std::string>> FindFilledColumns(const Statement& statement,
                                                   const Target& target) {
  if (!statement.target.empty()) WEIR_TRY(CheckName(statement.target, target));
  if (statement.columns.empty()) return target.columns;
  std::vector<std::string> filled;
  for (const auto& [name, location] : statement.columns) {
    if (!std::ranges::contains(target.columns, name)) {
      return Fail(ErrorKind::kInvalid, "unknown-column", "the output has no column " + Quoted(name),
                  SuggestChoice(name, target.columns), location);
    }
    if (std::ranges::contains(filled, name)) {
      return BadSql(location, fmt::format("the column {} is listed twice", Quoted(name)),
                    "remove one");
    }
    filled.push_back(name);
  }
  for (const std::string& name : target.required) {
    if (std::ranges::contains(filled, name)) continue;
    return BadSql(
        statement.columns.front().location,
        fmt::format("the list leaves out the column {}, which takes no null", Quoted(name)),
        "add it to the list and to the SELECT");
  }
  return filled;
}

void CheckHeadings(const Statement& statement, const std::vector<Heading>& headings,
                   const std::vector<std::string>& filled, Diagnostics& diagnostics) {
  if (headings.size() != filled.size()) {
    diagnostics.AddError(
        "bad-sql", statement.query.front().location,
        fmt::format("the query gives {}, but {} has {}", Counted(std::ssize(headings), "column"),
                    statement.columns.empty() ? "the output" : "the INSERT's list", filled.size()),
        "columns are filled by position; select one for each of " + Listed(filled));
    return;
  }
  const bool is_bare = statement.target.empty();
  for (std::size_t i = 0; i < filled.size(); ++i) {
    const auto& [name, is_alias, location] = headings[i];
    if (name.empty() || name == filled[i]) continue;
    const auto namesake =
        static_cast<std::size_t>(std::ranges::find(filled, name) - filled.begin());
    const bool is_misplaced = namesake < filled.size() && headings[namesake].name != name;
    if (!is_misplaced && !is_alias && !is_bare) continue;
    diagnostics.Add(
        {.code = "filled-by-position",
         .message = fmt::format("{} is the query's column {}, so it fills the output's {}{}",
                                Quoted(name), i + 1, Quoted(filled[i]),
                                is_misplaced ? ", and not its " + Quoted(name) : ""),
         .location = location,
         .hint = fmt::format("select in the order {}; if this is meant, add AS {}", Listed(filled),
                             Printable(filled[i])),
         .severity = is_bare && is_misplaced ? Severity::kError : Severity::kWarning});
  }
}

}  // namespace weir::sql
