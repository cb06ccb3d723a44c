#pragma once

#include <array>
#include <cstdint>
#include <set>

#include "weir/iceberg/manifest.h"

namespace weir::iceberg {

/// The files that a snapshot adds, or those that it removes.
struct FileTally {
  struct Count {
    std::int64_t files = 0;
    std::int64_t records = 0;
  };

  /// In the order of FileContent.
  std::array<Count, 3> counts;
  std::int64_t bytes = 0;
  std::set<Partition> partitions;

  void Add(const DataFile& file);
  void Add(const FileTally& other);
};

/// A total that the parent lacks is unknown, and stays so.
Properties Summarize(const FileTally& added, const FileTally& removed, const Snapshot* parent,
                     bool rewrites);

}  // namespace weir::iceberg
