#pragma once

#include <optional>
#include <string>
#include <vector>

#include "weir/model/pipeline.h"
#include "weir/plan/diff/change.h"
#include "weir/plan/schema_changes.h"

// What a run of the new file does to the Iceberg table that the old file made.

namespace weir::diff {

/// `change` is one of `columns`. `for_readers` is its ruling where the table sets no limit.
Ruling JudgeTableColumn(const SchemaChange& change, Ruling for_readers,
                        const SchemaComparison& columns, const SinkSpec& before,
                        const SinkSpec& after);

/// The two keys differ, with `before` in the new names of its columns.
Ruling JudgeTableKey(const std::vector<std::string>& before, const std::vector<std::string>& after);

/// Nothing unless both are Iceberg tables, and their partitions differ.
std::optional<Change> ComparePartitions(const SinkSpec& before, const SinkSpec& after);

}  // namespace weir::diff
