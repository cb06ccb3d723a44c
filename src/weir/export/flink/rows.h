#pragma once

#include <string>
#include <vector>

#include "weir/base/diagnostic.h"
#include "weir/plan/plan.h"

namespace weir::flink {

/// The part of a job that decides its values: how records are read, and how they become rows.
struct RowsSql {
  /// What the job's values depend on, such as its time zone.
  Properties settings;
  /// The lines between the parentheses of the Kafka table, without commas.
  std::vector<std::string> source_columns;
  /// Those of the Kafka table's options that concern the formats of value and key.
  Properties format_options;
  /// Statements that come after the Kafka table and before the INSERT.
  std::vector<std::string> definitions;
  /// The output columns that `select` fills, in its order.
  std::vector<std::string> columns;
  std::string select;
};

/// Refuses the formats, types and mappings that Flink cannot land as weir does, or warns of them.
void CheckRows(const Plan& plan, Diagnostics& diagnostics);

/// For a plan that passed. `source_table` is the quoted name of the Kafka table.
RowsSql WriteRows(const Plan& plan, const std::string& source_table);

}  // namespace weir::flink
