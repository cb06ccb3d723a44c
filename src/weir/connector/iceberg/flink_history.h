#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "weir/base/result.h"
#include "weir/connector/iceberg/recovery.h"
#include "weir/connector/sink.h"

namespace weir {

/// The checkpoint that Iceberg's sink names in the commit at the end of a bounded job.
inline constexpr std::int64_t kEndOfInput = std::numeric_limits<std::int64_t>::max();

/// What a table shows of the Flink jobs of one pipeline.
struct FlinkHistory {
  /// The position record says `owner: flink`.
  bool is_owner = false;
  /// The newest that the stored positions do not account for. It names no job if there may be one,
  /// whose snapshot has expired.
  std::optional<FlinkCommit> last_commit;
  /// The newest of those that may have changed rows. A job must not restore an older state.
  std::optional<FlinkCommit> last_rows;
  /// Expiry has parted `last_commit` from the current snapshot, so Flink cannot find it.
  bool is_cut_off = false;
  /// The jobs after whose last commit another job, or weir, has moved on.
  std::set<std::string> superseded_jobs;

  /// Whether a native run is fenced. A job that was started by hand does that by committing.
  [[nodiscard]] bool has_pipeline() const { return is_owner || last_commit.has_value(); }
};

FlinkHistory ReadFlinkHistory(const iceberg::TableMetadata& table, const std::string& pipeline,
                              const Standing& standing);

/// The ids of Flink's newest snapshot for each pipeline that has a record, which expiry must keep.
std::set<std::int64_t> NewestFlinkSnapshots(const iceberg::TableMetadata& table);

/// "Flink job 5f3a has committed checkpoint 12", or that this may be so.
std::string Describe(const FlinkCommit& commit);

/// Fails with kFenced if Flink has the pipeline. `where` names the table.
Status CheckNotFlinks(const FlinkHistory& flink, const std::string& pipeline,
                      std::string_view where);
Status CheckNotFlinks(const iceberg::Table& table, const std::string& pipeline,
                      std::string_view where);

}  // namespace weir
