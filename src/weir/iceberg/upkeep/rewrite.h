#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/data_writer.h"
#include "weir/iceberg/upkeep/compaction_plan.h"
#include "weir/iceberg/upkeep/kept_rows.h"

namespace weir::iceberg {

/// Where the rows of a rewritten data file went. They are in their former order.
struct MovedRows {
  /// Empty if none is left.
  std::string uri;
  std::int64_t first_position = 0;
  KeptRows kept;
};

/// The files that are to replace those of a job.
struct Rewrite {
  /// The snapshot whose files were read.
  std::int64_t snapshot_id = 0;
  std::int64_t sequence = 0;
  /// No task of the job was left out.
  bool is_whole = true;
  std::vector<NewFile> files;
  /// These two are URIs: of the files that are replaced, and of the deletes that were applied.
  std::set<std::string> inputs;
  std::set<std::string> applied;
  /// By the URI of each input that is a data file.
  std::map<std::string, MovedRows> moved;
};

/// Which rows are deleted, by the URI of their data file.
using RowMasks = std::map<std::string, std::vector<bool>>;

/// Those of the task's `global_deletes` that apply to an input.
FileList GlobalDeletesOf(const CompactionTask& task);

/// Reads each of the equality deletes once, for the data files of many tasks.
Result<RowMasks> MaskRows(const Table& table, std::span<const LiveFile> data,
                          std::span<const LiveFile> deletes);

/// Carries out a task that was planned on `table`, whose global deletes are in `masks`. Its files
/// are left for SyncFiles(). A failure leaves `rewrite` as it was.
Status RewriteTask(const Table& table, const CompactionTask& task, const RowMasks& masks,
                   const UpkeepPolicy& policy, const std::stop_token& stop, Rewrite& rewrite);

}  // namespace weir::iceberg
