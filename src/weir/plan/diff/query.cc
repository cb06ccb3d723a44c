#include "weir/plan/diff/query.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "weir/plan/diff/lineage.h"
#include "weir/plan/schema_changes.h"

namespace weir::diff {
namespace {

/// With one space for each run of blanks that is not in quotes, or none beside one of `tight`.
std::string Respaced(std::string_view text, std::string_view tight) {
  std::string line;
  char quote = '\0';
  bool is_apart = false;
  for (const char c : text) {
    if (quote == '\0' && std::string_view(" \t\r\n\f").contains(c)) {
      is_apart = !line.empty() && !tight.contains(line.back());
      continue;
    }
    if (std::exchange(is_apart, false) && !tight.contains(c)) line += ' ';
    line += c;
    if (quote == '\0' && (c == '\'' || c == '`')) {
      quote = c;
    } else if (c == quote) {
      quote = '\0';
    }
  }
  return line;
}

std::string OnOneLine(const SqlQuery& query) { return Respaced(query.text, ""); }
std::string WithoutLayout(const SqlQuery& query) { return Respaced(query.text, "()[],+-*/%<>=|"); }

std::string FilledColumns(const Pipeline& pipeline) {
  const auto& listed = pipeline.query->columns;
  return fmt::to_string(
      fmt::join(listed.empty() ? FieldNames(pipeline.sink.fields) : listed, ", "));
}

/// Which columns the query reads is not known, and `*` or an UNNEST's names take them by position.
std::vector<Change> CompareStreams(const Plan& before, const Plan& after) {
  using enum SchemaChange::Kind;
  std::vector<Change> changes;
  const SchemaComparison columns = CompareSchemas(before.source, after.source);
  for (const SchemaChange& change : columns.changes) {
    if (change.kind != kRemoved && change.kind != kMoved) continue;
    changes.push_back(Describe("sql.stream", change,
                               Breaking("the query may read it, by its name or its position")));
  }
  const Lineage old_lineage = LineageOfSource(before);
  const Lineage new_lineage = LineageOfSource(after);
  // Those that were told of, with all that is within them.
  std::set<FieldPath> rewired;
  for (const KeptField& field : columns.kept) {
    const Origin& was = old_lineage.origins.at(field.old_path);
    const Origin& is = new_lineage.origins.at(field.path);
    if (was.from == is.from) continue;
    rewired.insert(field.path);
    if (rewired.contains(FieldPath(field.path.begin(), field.path.end() - 1))) continue;
    changes.push_back(ValueChange("sql.stream." + Dotted(field.path), was.from, is.from,
                                  Breaking("the query gets other values by this name"),
                                  is.location));
    changes.back().kind = "source-changed";
  }
  return changes;
}

}  // namespace

std::vector<Change> CompareQueries(const Plan& before, const Plan& after) {
  const std::optional<SqlQuery>& was = before.pipeline.query;
  const std::optional<SqlQuery>& is = after.pipeline.query;
  if (!was && !is) return {};
  const Location& location = (is ? is : was)->location;
  if (was.transform(WithoutLayout) != is.transform(WithoutLayout)) {
    return {ValueChange("sql", was.transform(OnOneLine), is.transform(OnOneLine),
                        Breaking("the same records may give other rows, and Flink may be unable to "
                                 "restore the job's state"),
                        location)};
  }
  std::vector<Change> changes = CompareStreams(before, after);
  const std::string old_columns = FilledColumns(before.pipeline);
  const std::string new_columns = FilledColumns(after.pipeline);
  if (old_columns != new_columns) {
    changes.push_back(ValueChange(
        "sql.columns", old_columns, new_columns,
        Breaking("the query fills by position, so its values go to other columns"), location));
  }
  return changes;
}

}  // namespace weir::diff
