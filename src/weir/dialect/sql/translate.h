#pragma once

#include <optional>
#include <string_view>

#include "weir/base/diagnostic.h"
#include "weir/dialect/sql/places.h"
#include "weir/dialect/sql/target.h"
#include "weir/model/pipeline.h"

namespace weir::sql {

/// How a statement makes the rows: by `query` if there is one, and else by `mapping`, which has a
/// line for every output column. A line's `name` has no location, since its position gives it.
struct Translation {
  Mapping mapping;
  std::optional<SqlQuery> query;
};

/// Nothing if the statement has an error, which is then in `diagnostics`.
std::optional<Translation> Translate(std::string_view sql, const Places& places,
                                     const SourceSpec& source, const Target& target,
                                     Diagnostics& diagnostics);

}  // namespace weir::sql
