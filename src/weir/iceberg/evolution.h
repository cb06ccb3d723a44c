#pragma once

#include <optional>
#include <string>
#include <vector>

#include "weir/iceberg/catalog.h"
#include "weir/iceberg/metadata.h"

namespace weir::iceberg {

/// What a writer needs of a table.
struct Layout {
  Schema fields;
  /// The names of top-level fields, all of them required.
  std::vector<std::string> key;
  /// If absent, any will do.
  std::optional<std::vector<PartitionTerm>> partitions;
  /// Whether the table's schema and default spec may be changed.
  bool evolves = true;
  bool writes_equality_deletes = false;
};

/// What is done to a table, and what cannot be, a sentence each.
struct Findings {
  std::vector<std::string> changes;
  std::vector<std::string> refusals;
};

struct Evolution : Findings {
  /// Of use only if there are changes, and no refusals.
  TableUpdate update;
};

/// The least that makes `table` fit. It drops and narrows nothing, so a writer whose fields fitted
/// still does, and it finds no change in the table that results.
Evolution PlanEvolution(const Layout& wanted, const TableMetadata& table);

/// Why a writer with this key cannot go on in `table` as it is; nothing if it can.
std::optional<std::string> FindKeyMisfit(const std::vector<std::string>& key,
                                         const TableMetadata& table);

}  // namespace weir::iceberg
