#include "weir/iceberg/upkeep/compactor.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "weir/base/datetime.h"
#include "weir/iceberg/position_deletes.h"

namespace weir::iceberg {
namespace {

/// Whether history has gone on from another snapshot than the one that was read.
bool WasRolledBack(const Rewrite& rewrite, const TableMetadata& table) {
  for (const Snapshot* ancestor : table.Ancestry()) {
    if (ancestor->sequence <= rewrite.sequence) return ancestor->id != rewrite.snapshot_id;
  }
  return table.current() == nullptr;
}

/// The delete files that have come to apply to the rewritten data files.
std::set<const LiveFile*, ByUri> GainedDeletes(const Rewrite& rewrite, const TableFiles& files) {
  std::set<const LiveFile*, ByUri> gained;
  for (const auto& [uri, moved] : rewrite.moved) {
    for (const LiveFile* deletes : files.DeletesOf(*files.Find(uri))) {
      if (!rewrite.applied.contains(deletes->uri)) gained.insert(deletes);
    }
  }
  return gained;
}

}  // namespace

Result<CompactionPlan> Compactor::Plan(const Table& table, const UpkeepPolicy& policy,
                                       Effort effort) {
  obstacles_.clear();
  WEIR_TRY(files_.Refresh(table));
  if (const auto obstacle = Rewritable::FindObstacle(table.metadata)) {
    obstacles_.insert(*obstacle);
    return CompactionPlan();
  }
  WEIR_TRY(rewritable_.Inspect(table, files_));
  const auto is_rewritable = [&](const LiveFile& file) {
    const std::optional<std::string> obstacle = rewritable_.FindObstacle(table.metadata, file);
    if (obstacle) obstacles_.insert(*obstacle);
    return !obstacle;
  };
  return PlanCompaction(table.metadata, files_, policy, effort, NowMillis(), is_rewritable);
}

Result<Rewrite> Compactor::Run(const Table& table, const CompactionJob& job,
                               const UpkeepPolicy& policy, const std::stop_token& stop) {
  const Snapshot& head = *table.metadata.current();
  Rewrite rewrite{.snapshot_id = head.id, .sequence = head.sequence};
  for (const CompactionTask& task : job) {
    Status done = RewriteTask(table, task, policy, stop, rewrite);
    if (done) continue;
    if (done.error().kind != ErrorKind::kUnavailable) {
      WEIR_ASSIGN(const bool has_culprit, rewritable_.Blame(table, task));
      rewrite.is_whole = false;
      if (has_culprit) continue;
    }
    return std::unexpected(std::move(done).error());
  }
  return rewrite;
}

Result<bool> Compactor::Fits(const Rewrite& rewrite, const Table& base) {
  if (WasRolledBack(rewrite, base.metadata)) return false;
  WEIR_TRY(files_.Refresh(base));
  const auto is_live = [&](const std::string& uri) { return files_.Find(uri) != nullptr; };
  if (!std::ranges::all_of(rewrite.inputs, is_live) ||
      !std::ranges::all_of(rewrite.applied, is_live)) {
    return false;
  }
  const auto can_follow = [&](const LiveFile* deletes) {
    return deletes->content == FileContent::kPositionDeletes ? deletes->format == "parquet"
                                                             : deletes->sequence > rewrite.sequence;
  };
  return std::ranges::all_of(GainedDeletes(rewrite, files_), can_follow) &&
         (!rewrite.inputs.empty() || !files_.IdleDeletes({}, rewrite.sequence).empty());
}

Result<Revision> Compactor::Revise(const Rewrite& rewrite, const Table& base) const {
  std::map<Partition, RowsByFile> carried;
  for (const LiveFile* deletes : GainedDeletes(rewrite, files_)) {
    if (deletes->content != FileContent::kPositionDeletes) continue;
    WEIR_ASSIGN(const RowsByFile rows, ReadPositionDeletes(*base.store, *deletes));
    for (const auto& [data, count] : files_.TargetsOf(*deletes)) {
      if (!rewrite.moved.contains(data->uri) || !rows.contains(data->uri)) continue;
      const MovedRows& moved = rewrite.moved.at(data->uri);
      for (const std::int64_t rank : moved.kept.RanksOf(rows.at(data->uri))) {
        carried[data->partition][moved.uri].push_back(moved.first_position + rank);
      }
    }
  }
  Revision revision;
  for (auto& [partition, rows] : carried) {
    WEIR_ASSIGN(auto written, WritePositionDeletes(std::move(rows), partition, base.metadata));
    std::ranges::move(written, std::back_inserter(revision.added));
  }
  revision.removed = rewrite.inputs;
  for (const LiveFile* idle : files_.IdleDeletes(rewrite.inputs, rewrite.sequence)) {
    revision.removed.insert(idle->uri);
  }
  return revision;
}

}  // namespace weir::iceberg
