#pragma once

#include <optional>
#include <string>
#include <vector>

#include "weir/base/diagnostic.h"
#include "weir/dialect/sql/select.h"
#include "weir/dialect/sql/select_list.h"
#include "weir/model/pipeline.h"

namespace weir::sql {

/// A Select in the terms of a mapping.
struct Binding {
  /// A line for each of the query's columns. None has its `name` yet.
  Mapping mapping;
  std::vector<Heading> headings;
};

/// Finds the column at which each name starts, as Flink does, and spells out each `*`. The rest of
/// a path is left to the checker. After an error in `diagnostics`, the binding is of no use.
Mappable<Binding> Bind(const Select& select, const SourceSpec& source, Diagnostics& diagnostics);

}  // namespace weir::sql
