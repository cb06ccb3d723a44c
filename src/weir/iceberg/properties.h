#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "weir/base/result.h"
#include "weir/base/units.h"
#include "weir/format/parquet/writer.h"
#include "weir/iceberg/metadata.h"

namespace weir::iceberg {

/// The table property that marks a table as created by weir, with the value `true`.
inline constexpr const char* kCreatedByWeir = "weir.created";

/// Which statistics a manifest holds of a column.
struct MetricsMode {
  bool counts = true;
  /// The most code points or bytes in a bound; 0 for no bounds.
  std::size_t bound_length = 16;
};

/// What a table's `write.*` properties ask of a writer.
struct WriteOptions {
  ParquetOptions parquet;
  std::int64_t target_file_bytes = 512 * kMiB;
  std::string data_folder;
  /// For manifests and their lists.
  std::string metadata_folder;
  MetricsMode default_metrics;
  /// By dotted name.
  std::map<std::string, MetricsMode> column_metrics;
  std::int64_t previous_versions = 100;
  bool delete_previous_versions = false;
};

/// What a table's `history.expire.*` and `gc.enabled` ask of upkeep.
struct HistoryOptions {
  std::optional<std::int64_t> min_snapshots;
  std::optional<std::int64_t> max_snapshot_age_millis;
  std::optional<std::int64_t> max_ref_age_millis;
  bool removes_files = true;
};

/// These two pass over the properties that they do not know, which are for other engines.
Result<WriteOptions> ReadWriteOptions(const Properties& properties, const std::string& location);
Result<HistoryOptions> ReadHistoryOptions(const Properties& properties);

/// Checks the properties that a user asks for, and refuses those about writing that weir would go
/// against. Returns the ones that a table stores.
Result<Properties> CheckRequestedProperties(Properties properties);

/// `requested`, and the defaults of a new table.
Properties NewTableProperties(Properties requested);

/// Fails unless `location` is an absolute path, or a URI that a store and other engines can reach.
Status CheckLocation(std::string_view location);

}  // namespace weir::iceberg
