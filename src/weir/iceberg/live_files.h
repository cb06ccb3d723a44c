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
  void Add(LiveFile file, Difference& difference);
  void Drop(const std::string& uri, Difference& difference);

  std::map<std::string, LiveFile> files_;
  std::vector<ManifestFile> manifests_;
  /// The URIs of the live files of each manifest.
  std::map<std::string, std::vector<std::string>> listed_;
  /// How often a file is listed beyond the first time; absent for 0.
  std::map<std::string, int> repeats_;
  std::string manifest_list_;
  /// Of each spec's fields. Partition values take another form when one is promoted.
  std::map<int, std::vector<TypeKind>> partition_kinds_;
};

}  // namespace weir::iceberg
