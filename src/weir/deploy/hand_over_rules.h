#pragma once

#include <string>

#include "weir/base/result.h"
#include "weir/connector/iceberg/flink_history.h"
#include "weir/deploy/savepoint.h"

// Whether a job would skip or repeat records: see docs/flink-hand-over.md. Nothing here contacts a
// server.

namespace weir::deploy {

/// A pipeline in its table.
struct Tenure {
  /// For people: "pipeline 'p' in Iceberg table db.t at URL".
  std::string description;
  bool has_record = false;
  FlinkHistory flink;

  /// weir has written or reset it since Flink last had it, if Flink ever did.
  [[nodiscard]] bool is_native() const { return has_record && !flink.has_pipeline(); }
};

/// For a job with no state, which starts at the stored positions.
Status CheckNewJob(const Tenure& tenure);
/// For a job whose cluster keeps its state.
Status CheckExistingJob(const Tenure& tenure);
/// Returns what is in doubt, for a warning; empty if nothing is.
Result<std::string> CheckRestoredJob(const Tenure& tenure, const Savepoint& savepoint);

}  // namespace weir::deploy
