#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "weir/base/result.h"
#include "weir/connector/iceberg/keyed_row.h"
#include "weir/connector/iceberg/staged.h"
#include "weir/iceberg/position_deletes.h"

namespace weir {

/// What one writer did to keys between two seals, in order.
class KeyLog {
 public:
  /// Logs an upsert, and returns the tag to write its row with; or a delete, if no row gets it.
  std::int64_t Append(const KeyHash& key) {
    entries_.push_back({.key = key});
    return std::ssize(entries_) - 1;
  }

  /// The most that it takes until its commit has landed.
  [[nodiscard]] std::int64_t bytes() const;

 private:
  friend struct KeyChanges;

  std::vector<KeyedRow> entries_;
};

/// The net effect of one commit.
struct KeyChanges {
  /// Takes the logs, and the tags of the files. Of two changes to a key, the later in `staged`
  /// wins.
  static KeyChanges Take(std::span<IcebergStaged* const> staged);

  /// The commit's data files, which hold the rows below.
  std::vector<RowFile> files;
  /// Each key once, in the order of its leading bits, with its row unless it was deleted.
  std::vector<KeyedRow> latest;
  /// The rows that a later change of the same commit has replaced or deleted.
  std::vector<RowPlace> superseded;
};

/// Rows that a commit deletes by position.
class DeadRows {
 public:
  void Add(std::span<const RowPlace> rows, std::span<const RowFile> files);
  /// The delete files, which leaves it empty.
  [[nodiscard]] Result<std::vector<iceberg::NewFile>> Write(const iceberg::TableMetadata& table);

 private:
  std::map<iceberg::Partition, iceberg::RowsByFile> rows_;
};

}  // namespace weir
