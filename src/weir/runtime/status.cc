#include "weir/runtime/status.h"

#include <cstddef>
#include <map>
#include <memory>
#include <utility>

#include "weir/connector/open.h"
#include "weir/connector/splits.h"
#include "weir/runtime/source_options.h"
#include "weir/runtime/traits.h"

namespace weir {

Result<TargetStatus> ReadTargetStatus(const Pipeline& pipeline) {
  WEIR_ASSIGN(const std::unique_ptr<Sink> sink, MakeSink(pipeline));
  TargetStatus status;
  status.description = sink->Describe();
  status.keeps_positions = !sink->replaces_whole() && CheckKeepsPositions(pipeline);
  sink->AcceptHandOver();
  WEIR_ASSIGN(StoredProgress stored, sink->Recover());
  status.positions = std::move(stored.own);
  WEIR_ASSIGN(status.survey, sink->Survey());
  status.hand_over = stored.hand_over;
  if (stored.hand_over && stored.hand_over->last_commit) {
    const FlinkCommit& commit = *stored.hand_over->last_commit;
    if (!status.positions) status.positions.emplace();
    status.positions->topics.clear();
    status.survey.committed_millis.reset();
    if (!commit.job_id.empty()) status.survey.committed_millis = commit.committed_millis;
  }
  return status;
}

Result<SourceHealth> MeasureSourceLag(const Pipeline& pipeline, const TargetStatus& target) {
  if (target.flink_has_committed()) return SourceHealth();
  WEIR_ASSIGN(const std::unique_ptr<Source> source,
              OpenSource(pipeline.source, BaseSourceOptions(pipeline.source)));
  return source->MeasureLag(target.positions.value_or(Positions()), pipeline.source.start);
}

std::vector<SplitStanding> ListSplits(const TargetStatus& target, const SourceHealth& lag) {
  std::vector<SplitStanding> splits;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  const auto find = [&](const SplitLag& split) -> SplitStanding& {
    const auto [place, is_new] = places.try_emplace({split.source, split.split}, splits.size());
    return is_new ? splits.emplace_back(split.source, split.split) : splits[place->second];
  };
  for (const SplitLag& measured : lag.splits) {
    SplitStanding& split = find(measured);
    split.end_offset = measured.end_offset;
    split.lag = measured.end_offset - measured.next_offset;
  }
  if (!target.positions) return splits;
  for (const SplitLag& stored : SplitsOf(*target.positions)) {
    find(stored).stored_offset = stored.next_offset;
  }
  return splits;
}

}  // namespace weir
