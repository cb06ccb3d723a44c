#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/connector/sink.h"
#include "weir/connector/source.h"
#include "weir/model/pipeline.h"
#include "weir/model/positions.h"

// What `weir status` finds out. Nothing here changes a source or a target.

namespace weir {

struct TargetStatus {
  std::string description;
  bool keeps_positions = true;
  /// Absent if the pipeline has never committed here.
  std::optional<Positions> positions;
  TargetSurvey survey;
  /// Set if Flink has the pipeline.
  std::optional<HandOver> hand_over;

  /// If so, `positions` has no topics, and `survey` the time of Flink's commit.
  [[nodiscard]] bool flink_has_committed() const { return hand_over && hand_over->last_commit; }
};

Result<TargetStatus> ReadTargetStatus(const Pipeline& pipeline);

/// What a run that started now would have to read. Unknown once Flink has committed.
Result<SourceHealth> MeasureSourceLag(const Pipeline& pipeline, const TargetStatus& target);

/// A partition or a bucket that has a stored position, or a known lag, or both.
struct SplitStanding {
  std::string source;
  std::string split;
  std::optional<std::int64_t> stored_offset;
  std::optional<std::int64_t> end_offset;
  std::optional<std::int64_t> lag;
};

std::vector<SplitStanding> ListSplits(const TargetStatus& target, const SourceHealth& lag);

}  // namespace weir
