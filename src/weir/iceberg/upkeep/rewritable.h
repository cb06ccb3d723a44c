#pragma once

#include <map>
#include <optional>
#include <string>

#include "weir/base/result.h"
#include "weir/iceberg/upkeep/compaction_plan.h"

namespace weir::iceberg {

/// Tells the files that weir can rewrite with no loss from those that it must leave alone.
class Rewritable {
 public:
  /// Why no file of the table can be; nothing if some may.
  static std::optional<std::string> FindObstacle(const TableMetadata& table);
  /// Why this one cannot.
  [[nodiscard]] std::optional<std::string> FindObstacle(const TableMetadata& table,
                                                        const LiveFile& file) const;

  /// Opens the data files that are new, if the table may have some that were imported.
  [[nodiscard]] Status Inspect(const Table& table, const TableFiles& files);
  /// Reads the files of a task that has failed, one by one. Returns whether any is to blame.
  [[nodiscard]] Result<bool> Blame(const Table& table, const CompactionTask& task);

 private:
  /// The files that were looked into, by URI, with what is wrong if anything is.
  std::map<std::string, std::optional<std::string>> faults_;
};

}  // namespace weir::iceberg
