#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "weir/base/result.h"
#include "weir/base/units.h"
#include "weir/iceberg/manifest.h"
#include "weir/iceberg/pending_snapshot.h"

namespace weir::iceberg {

/// What a table's `commit.manifest*` properties ask.
struct ManifestOptions {
  std::int64_t target_bytes = 8 * kMiB;
  std::int64_t min_count_to_merge = 100;
  bool merges = true;
};

Result<ManifestOptions> ReadManifestOptions(const Properties& properties);

/// Which of a snapshot's manifests are due to be merged. Each is merged with those of its content
/// and spec, of which there is at least one.
std::vector<ManifestFile> ManifestsToMerge(const TableMetadata& table,
                                           std::span<const ManifestFile> manifests,
                                           ManifestMerging merging, const ManifestOptions& options);

}  // namespace weir::iceberg
