#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "weir/base/result.h"
#include "weir/iceberg/catalog.h"
#include "weir/model/position_record.h"

namespace weir {

/// Where a pipeline stands in a table's current state.
struct Standing {
  /// Absent if the table holds nothing of the pipeline. Where there is doubt, it is the best that
  /// is known: enough to tell who owns the pipeline, and when it has moved.
  std::optional<PositionRecord> record;
  /// Why the positions cannot be known; empty if they are.
  std::string doubt;
  /// Set if the record was stored on top of commits of Flink's that its positions do not account
  /// for: the sequence number after which those came.
  std::optional<std::int64_t> as_of;

  /// The sequence number up to which the positions say what has landed.
  [[nodiscard]] std::int64_t positions_as_of() const {
    return as_of.value_or(record ? record->sequence : 0);
  }

  bool operator==(const Standing& other) const {
    return record == other.record && doubt.empty() == other.doubt.empty();
  }
};

/// Follows "Recovery" in docs/position-record.md. `where` names the table.
Result<Standing> FindStanding(const iceberg::Table& table, const std::string& pipeline,
                              std::string_view where);

/// The table properties that must be set as `expired` go, so that at each snapshot that is left
/// every pipeline stands where it did.
Result<iceberg::Properties> AnchorPipelines(const iceberg::Table& table,
                                            const std::set<std::int64_t>& expired,
                                            std::string_view where);

/// The sequence number with which a commit has landed, wherever history has gone since.
Result<std::optional<std::int64_t>> FindCommit(const iceberg::TableMetadata& table,
                                               const std::string& pipeline,
                                               const std::string& commit, std::string_view where);

}  // namespace weir
