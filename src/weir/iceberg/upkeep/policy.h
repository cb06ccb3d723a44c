#pragma once

#include <cstdint>
#include <optional>

#include "weir/base/result.h"
#include "weir/iceberg/metadata.h"
#include "weir/iceberg/properties.h"
#include "weir/model/iceberg.h"

namespace weir::iceberg {

/// For the refs that say nothing of their own.
struct Retention {
  std::int64_t min_snapshots = 0;
  /// If absent, weir's default applies.
  std::optional<std::int64_t> max_snapshot_age_millis;
  std::optional<std::int64_t> max_ref_age_millis;
};

/// The file's settings, over the table's, over weir's defaults.
struct UpkeepPolicy {
  bool compacts = true;
  bool removes_files = true;
  Retention retention;
  WriteOptions write;
  /// The most rows in a file of merged deletes, which is read whole.
  std::int64_t most_deletes = 0;
};

/// `unstored` are the file's table properties, where no run may have set them yet.
Result<UpkeepPolicy> ReadUpkeepPolicy(const UpkeepSpec& spec, const TableMetadata& table,
                                      std::optional<std::int64_t> memory_limit,
                                      const Properties& unstored = {});

}  // namespace weir::iceberg
