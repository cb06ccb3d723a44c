#include "weir/plan/diff/query.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <string_view>

namespace weir::diff {
namespace {

/// With one space for each run of blanks that is not in quotes.
std::string OnOneLine(const SqlQuery& query) {
  std::string line;
  char quote = '\0';
  for (const char c : query.text) {
    if (quote == '\0' && std::string_view(" \t\r\n\f").contains(c)) {
      if (!line.ends_with(' ')) line += ' ';
      continue;
    }
    line += c;
    if (quote == '\0' && (c == '\'' || c == '`')) {
      quote = c;
    } else if (c == quote) {
      quote = '\0';
    }
  }
  return line;
}

std::string FilledColumns(const Pipeline& pipeline) {
  const auto& listed = pipeline.query->columns;
  return fmt::to_string(
      fmt::join(listed.empty() ? FieldNames(pipeline.sink.fields) : listed, ", "));
}

}  // namespace

std::optional<Change> CompareQueries(const Pipeline& before, const Pipeline& after) {
  if (!before.query && !after.query) return std::nullopt;
  const Location& location = (after.query ? after : before).query->location;
  const auto was = before.query.transform(OnOneLine);
  const auto is = after.query.transform(OnOneLine);
  if (was != is) {
    return ValueChange("sql", was, is,
                       Breaking("the same records may give other rows, and Flink may be unable to "
                                "restore the job's state"),
                       location);
  }
  if (FilledColumns(before) == FilledColumns(after)) return std::nullopt;
  return ValueChange("sql.columns", FilledColumns(before), FilledColumns(after),
                     Breaking("the query fills by position, so its values go to other columns"),
                     location);
}

}  // namespace weir::diff
