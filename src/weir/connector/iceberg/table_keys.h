#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/connector/iceberg/key_index.h"
#include "weir/connector/iceberg/key_log.h"
#include "weir/iceberg/catalog.h"
#include "weir/iceberg/live_files.h"

namespace weir {

/// The index of a table's keys, kept up with whatever anyone commits. It has every live row, and
/// may have some that another engine has deleted: to delete those again does no harm.
class TableKeys {
 public:
  struct Options {
    /// The key's fields, in the order in which writers hash them.
    Schema key;
    std::uint64_t seed = 0;
    std::optional<std::int64_t> most_bytes;
    /// Names the table in errors.
    std::string description;
  };

  explicit TableKeys(Options options) : options_(std::move(options)) {}

  /// Moves to `table`, wherever history has gone. After a failure it keeps what it has read.
  [[nodiscard]] Status Follow(const iceberg::Table& table);

  /// The position deletes that `changes` need on top of `base`.
  [[nodiscard]] Result<std::vector<iceberg::NewFile>> WriteDeletes(const iceberg::Table& base,
                                                                   const KeyChanges& changes);
  /// They have landed with the last deletes that were written, as this snapshot.
  void NoteLanded(const KeyChanges& changes, std::int64_t snapshot_id);

  [[nodiscard]] std::int64_t rows() const { return index_.rows(); }

 private:
  /// Drops the files that are gone, and those in which a deleted row may be back.
  void DropStaleFiles(const iceberg::TableMetadata& table,
                      iceberg::LiveFiles::Difference difference);
  [[nodiscard]] Status ReadNewFiles(const iceberg::Table& table);
  /// `numbers` gains the number of each file before the first of its rows is added.
  [[nodiscard]] Status ReadKeys(const iceberg::Table& table,
                                const std::vector<iceberg::LiveFile>& data,
                                std::vector<std::uint32_t>& numbers);
  std::uint32_t Enlist(RowFile file);
  void Drop(const std::vector<std::uint32_t>& numbers);
  [[nodiscard]] Status CheckRoom(std::int64_t more_rows) const;

  Options options_;
  KeyIndex index_;
  /// The files of the index's rows, by number; one that is free has no URI.
  std::vector<RowFile> files_;
  std::map<std::string, std::uint32_t> numbers_;
  std::vector<std::uint32_t> free_numbers_;

  /// The snapshot that it is at, and whether it has read all of that.
  std::optional<std::int64_t> snapshot_id_;
  bool complete_ = false;
  /// Refreshed only after the commits of others, so it lacks `own_deletes_`.
  iceberg::LiveFiles live_;
  std::vector<iceberg::LiveFile> own_deletes_;
  std::vector<iceberg::LiveFile> pending_deletes_;
};

}  // namespace weir
