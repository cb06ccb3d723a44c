#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "weir/iceberg/upkeep/policy.h"
#include "weir/iceberg/upkeep/table_files.h"

namespace weir::iceberg {

enum class Effort : std::uint8_t {
  /// What pays for itself while a stream goes on.
  kWhenRipe,
  /// Every delete is applied, and every small file merged.
  kThorough,
};

/// Files of one partition and one content, which become one file.
struct CompactionTask {
  std::vector<LiveFile> inputs;
  /// Where the inputs are data files: the deletes of their partition that apply to them, and the
  /// table's equality deletes for all partitions, which the tasks of a plan share.
  std::vector<LiveFile> deletes;
  std::shared_ptr<const std::vector<LiveFile>> global_deletes;
  /// Where the inputs are position deletes: the sequence number of each live file that they name.
  std::map<std::string, std::int64_t> targets;
};

/// What one commit replaces. With no tasks, it only drops the delete files that apply to nothing.
using CompactionJob = std::vector<CompactionTask>;

struct CompactionPlan {
  /// The most useful first; none if nothing is due.
  std::vector<CompactionJob> jobs;
  /// How many delete files apply to nothing once all are done.
  std::int64_t idle_deletes = 0;
};

/// `files` are those of `table`. Only a file that passes `is_rewritable` is read or replaced.
CompactionPlan PlanCompaction(const TableMetadata& table, const TableFiles& files,
                              const UpkeepPolicy& policy, Effort effort, std::int64_t now_millis,
                              const std::function<bool(const LiveFile&)>& is_rewritable);

}  // namespace weir::iceberg
