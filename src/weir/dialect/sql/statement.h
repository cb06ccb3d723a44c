#pragma once

#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/dialect/sql/tokens.h"
#include "weir/model/pipeline.h"

namespace weir::sql {

/// `[INSERT INTO target [(columns)]] query`.
struct Statement {
  /// The parts of the table's name; none for a bare query.
  std::vector<Written> target;
  std::vector<Written> columns;
  Tokens query;
};

/// Refuses any other statement, and a second one.
Result<Statement> ParseStatement(Tokens tokens);

/// One or more names, with `separator` between them.
Result<std::vector<Written>> ParseNames(Cursor& cursor, std::string_view separator);
/// `a.b.c`, in quotes and safe to print.
std::string QuotedPath(const std::vector<Written>& names);

}  // namespace weir::sql
