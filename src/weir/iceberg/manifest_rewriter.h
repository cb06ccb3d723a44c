#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/manifest_series.h"
#include "weir/iceberg/snapshot_summary.h"

namespace weir::iceberg {

/// Carries a parent's manifests into a new snapshot: it marks files as deleted, and merges. What it
/// has read and written serves later attempts, so that a slow commit can catch up with a fast
/// rival.
class ManifestRewriter {
 public:
  struct Carried {
    /// These lack what AssignSequence() gives.
    std::vector<ManifestFile> written;
    std::vector<ManifestFile> untouched;
    FileTally removed;
  };

  /// Fails with kTableChanged unless every one of `removed` is live.
  [[nodiscard]] Result<Carried> Carry(const ManifestTarget& target,
                                      std::vector<ManifestFile> manifests,
                                      const std::set<std::string>& removed,
                                      ManifestMerging merging);

 private:
  struct Rewrite {
    std::set<std::string> inputs;
    std::vector<ManifestFile> outputs;
    FileTally removed;
  };

  Result<std::set<std::string>> FindHolders(const ManifestTarget& target,
                                            std::span<const ManifestFile> manifests);
  Status RewriteTogether(const ManifestTarget& target, std::span<const ManifestFile> inputs);
  [[nodiscard]] bool IsRewritten(const ManifestFile& manifest) const;

  /// The two below hold for this set alone.
  std::set<std::string> removed_;
  /// Which of them each manifest that was searched has live, by its URI.
  std::map<std::string, std::vector<std::string>> searched_;
  std::vector<Rewrite> rewrites_;
};

}  // namespace weir::iceberg
