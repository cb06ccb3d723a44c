#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/manifest_entries.h"
#include "weir/iceberg/manifest_merging.h"
#include "weir/iceberg/owned_files.h"

namespace weir::iceberg {

/// Where and how one attempt at a commit writes its manifests.
struct ManifestTarget {
  const TableMetadata& table;
  std::int64_t snapshot_id = 0;
  std::string folder;
  ManifestOptions options;
  OwnedFiles& files;
};

/// Stores entries of one content and spec as manifests of about the target size.
class ManifestSeries {
 public:
  explicit ManifestSeries(const ManifestTarget& target) : target_(target) {}

  [[nodiscard]] Status Add(const EntryHistory& history, const DataFile& file);
  /// The last comes first, as in a manifest list. They lack what AssignSequence() gives.
  [[nodiscard]] Result<std::vector<ManifestFile>> Finish();

 private:
  Status Store();

  const ManifestTarget& target_;
  std::optional<ManifestEncoder> open_;
  std::vector<ManifestFile> stored_;
};

/// The manifests that add `files`, of whatever contents and specs.
Result<std::vector<ManifestFile>> WriteAdditions(const ManifestTarget& target,
                                                 std::span<const NewFile> files);

}  // namespace weir::iceberg
