#pragma once

#include <optional>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/dialect/sql/tokens.h"

namespace weir::sql {

/// What a query calls one of its columns.
struct Heading {
  /// Empty for an expression with no alias.
  std::string name;
  bool is_alias = false;
  Location location;
};

/// Those of any query, as far as its outermost SELECT shows them. Nothing if that has a `*`.
Result<std::optional<std::vector<Heading>>> FindHeadings(Tokens query);

}  // namespace weir::sql
