#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/model/pipeline.h"

namespace weir::deploy {

/// The code for a job in a cluster whose state does not fit the table.
inline constexpr const char* kJobStale = "flink-job-stale";

struct HandOverOptions {
  /// The savepoint or checkpoint from which the job will start; empty for none.
  std::string savepoint;
  /// The job is already in a cluster, which keeps its state. Its start must not be touched.
  bool job_exists = false;
  /// Makes every check, and changes nothing.
  bool dry_run = false;
};

struct HandOverOutcome {
  /// This call made Flink the owner, or would have.
  bool took_over = false;
  /// Where the job starts, by partition. Empty if it starts from its own state.
  std::map<std::int32_t, std::int64_t> offsets;
  /// The table's current snapshot afterwards; 0 if it has none, as before a first hand-over.
  std::int64_t snapshot_id = 0;
  /// What was done, or would be, a sentence each.
  std::vector<std::string> steps;
};

/// Makes it safe to start the pipeline's job, written with ScriptOptions::handed_over: creates or
/// checks the table, makes Flink its owner, and sets the job's start. Calling it again does no
/// harm. Fails, with nothing changed, if the job would skip or repeat records.
Result<HandOverOutcome> HandOverToFlink(const Pipeline& pipeline, const HandOverOptions& options);

}  // namespace weir::deploy
