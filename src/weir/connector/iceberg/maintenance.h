#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/model/pipeline.h"

namespace weir {

namespace iceberg {
class Catalog;
}

/// The files that compaction takes away, and those that it adds.
struct CompactionTally {
  std::int64_t data_files_removed = 0;
  std::int64_t data_files_added = 0;
  std::int64_t delete_files_removed = 0;
  std::int64_t delete_files_added = 0;

  CompactionTally& operator+=(const CompactionTally& other);
  bool operator==(const CompactionTally&) const = default;
};

struct MaintenanceOptions {
  bool dry_run = false;
  /// If absent, no orphan is looked for.
  std::optional<std::chrono::milliseconds> orphan_age;
  std::optional<std::int64_t> memory_limit;
  std::stop_token stop;
  /// Is told what begins, as in "Iceberg table a.b in ./lake: expiring snapshots".
  std::function<void(std::string)> on_step;
};

/// What was done to a table, or would be.
struct Maintenance {
  std::string target;
  CompactionTally compaction;
  /// A dry run reads no deletes, and they may leave no row for some of the data files to add.
  bool may_add_fewer = false;
  /// How many were merged into fewer, apart from those that compaction rewrote.
  std::int64_t merged_manifests = 0;
  std::int64_t expired_snapshots = 0;
  std::vector<std::string> expired_refs;
  std::int64_t expired_files = 0;
  std::vector<std::string> orphans;
  std::int64_t orphan_bytes = 0;
  std::int64_t young_orphans = 0;
  /// What was left undone, and why, a sentence each.
  std::vector<std::string> skipped;
};

/// One thorough round of upkeep on a table that exists. After a failure, `done` tells how far it
/// came.
Status MaintainIcebergTable(const SinkSpec& sink, const IcebergSinkSpec& spec,
                            const MaintenanceOptions& options, Maintenance& done);
/// The same on a catalog of the caller's.
Status MaintainIcebergTable(const SinkSpec& sink, const IcebergSinkSpec& spec,
                            std::unique_ptr<iceberg::Catalog> catalog,
                            const MaintenanceOptions& options, Maintenance& done);

}  // namespace weir
