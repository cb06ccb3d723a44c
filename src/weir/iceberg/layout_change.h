#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/catalog.h"

// The schemas and partition specs that a catalog is asked for, with their ids.

namespace weir::iceberg {

struct FirstLayout {
  nlohmann::json schema;
  nlohmann::json spec;
  int last_column_id = 0;
  int last_partition_id = 0;
};

/// Fails unless the key and the partitions name fields that can serve.
Status CheckNewTable(const NewTable& table);
FirstLayout PlanFirstLayout(const NewTable& table);

/// The ids are those of the table after the update.
struct LayoutChange {
  std::optional<nlohmann::json> added_schema;
  int schema_id = 0;
  int last_column_id = 0;
  /// If the new default is among them, it is the last.
  std::vector<nlohmann::json> added_specs;
  int spec_id = 0;
  int last_partition_id = 0;
};

/// It adds no schema or spec that the table has had before.
LayoutChange PlanLayoutChange(const TableMetadata& table, const TableUpdate& update);

}  // namespace weir::iceberg
