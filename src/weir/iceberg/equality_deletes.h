#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "weir/base/result.h"
#include "weir/base/units.h"
#include "weir/iceberg/catalog.h"
#include "weir/iceberg/manifest.h"

namespace weir::iceberg {

/// A data file, and those of its rows that are known to be deleted, at one bit a row.
struct MaskedFile {
  LiveFile file;
  /// It ends at the last that is set.
  std::vector<bool> deleted;

  void Delete(std::int64_t position) {
    if (position < 0 || position >= file.records) return;
    if (position >= std::ssize(deleted)) deleted.resize(position + 1);
    deleted[position] = true;
  }
};

/// Marks the rows of `data` that a later one of `deletes` matches; it is for the caller to pair
/// partitions. It holds about `key_bytes` of keys, and reads the data's key columns once for each
/// such share.
Status ApplyEqualityDeletes(const Table& table, std::span<const LiveFile> deletes,
                            std::span<MaskedFile* const> data, std::int64_t key_bytes = 32 * kMiB);

}  // namespace weir::iceberg
