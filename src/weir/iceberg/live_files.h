#pragma once

#include <map>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/catalog.h"
#include "weir/iceberg/manifest.h"

namespace weir::iceberg {

/// The data and delete files of a table's current snapshot, kept up from one version to the next.
class LiveFiles {
 public:
  struct Difference {
    std::vector<LiveFile> added;
    std::vector<LiveFile> removed;
  };

  /// Moves to `table`, wherever history has gone, and reads only the manifests that are new. A
  /// failure changes nothing.
  [[nodiscard]] Result<Difference> Refresh(const Table& table);

  /// By URI.
  [[nodiscard]] const std::map<std::string, LiveFile>& files() const { return files_; }
  [[nodiscard]] const std::vector<ManifestFile>& manifests() const { return manifests_; }

 private:
  std::map<std::string, LiveFile> files_;
  std::vector<ManifestFile> manifests_;
};

}  // namespace weir::iceberg
