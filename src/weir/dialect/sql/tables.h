#pragma once

#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/dialect/sql/tokens.h"

namespace weir::sql {

/// The table names by which `query` reads the stream of `topic`: the topic's own and
/// `source_events`, or else any one name. Refuses a query that reads another table, or none.
Result<std::vector<std::string>> FindStreamNames(Tokens query, const std::string& topic);

/// Whether `token` begins a clause that can follow FROM's tables.
bool EndsTables(const Token& token);

}  // namespace weir::sql
