#pragma once

#include <cstdint>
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

  /// By URI. Of a file that is listed more than once, the entry with the highest sequence number.
  [[nodiscard]] const std::map<std::string, LiveFile>& files() const { return files_; }
  /// The other entries of such files. Readers take each entry for a file of its own.
  [[nodiscard]] const std::map<std::string, std::vector<LiveFile>>& repeats() const {
    return repeats_;
  }
  [[nodiscard]] const std::vector<ManifestFile>& manifests() const { return manifests_; }

 private:
  struct Entry {
    std::string uri;
    std::int64_t sequence = 0;
  };

  void Add(LiveFile file, Difference& difference);
  void Drop(const Entry& entry, Difference& difference);

  std::map<std::string, LiveFile> files_;
  std::vector<ManifestFile> manifests_;
  /// The live files of each manifest.
  std::map<std::string, std::vector<Entry>> listed_;
  std::map<std::string, std::vector<LiveFile>> repeats_;
  std::string manifest_list_;
  /// Of each spec's fields. Partition values take another form when one is promoted.
  std::map<int, std::vector<TypeKind>> partition_kinds_;
};

}  // namespace weir::iceberg
