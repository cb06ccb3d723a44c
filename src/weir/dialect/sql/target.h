#pragma once

#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/dialect/sql/select_list.h"
#include "weir/dialect/sql/statement.h"

namespace weir::sql {

/// The output that a statement must fill.
struct Target {
  /// By any of which an INSERT may name it; its id comes first.
  std::vector<std::string> names;
  /// If empty, any qualifier will do.
  std::string database;
  std::vector<std::string> columns;
  /// Those of `columns` that take no null.
  std::vector<std::string> required;
  /// One of its names needs a variable that is not set, so any may be right.
  bool has_unknown_name = false;
};

/// The columns that `statement` fills, in its order.
Result<std::vector<std::string>> FindFilledColumns(const Statement& statement,
                                                   const Target& target);

/// Checks that there is a heading for each of the `filled` columns, and that none belies its place.
void CheckHeadings(const Statement& statement, const std::vector<Heading>& headings,
                   const std::vector<std::string>& filled, Diagnostics& diagnostics);

}  // namespace weir::sql
