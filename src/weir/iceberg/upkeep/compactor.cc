#include "weir/iceberg/upkeep/compactor.h"

#include <algorithm>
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

/// All data files of a job, with the deletes for every partition that apply to any.
CompactionTask SharedPart(const CompactionJob& job) {
  CompactionTask shared;
  for (const CompactionTask& task : job) {
    if (!task.global_deletes || task.global_deletes->empty()) continue;
    shared.inputs.insert(shared.inputs.end(), task.inputs.begin(), task.inputs.end());
    shared.global_deletes = task.global_deletes;
  }
  for (const LiveFile* file : GlobalDeletesOf(shared)) shared.deletes.push_back(*file);
  return shared;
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
    std::optional<std::string> obstacle = rewritable_.FindObstacle(table.metadata, file);
    if (files_.IsRepeated(file.uri)) obstacle = "the table lists some files more than once";
    if (obstacle) obstacles_.insert(*obstacle);
    return !obstacle;
  };
  return PlanCompaction(table.metadata, files_, policy, effort, NowMillis(), is_rewritable);
}

Result<Rewrite> Compactor::Run(const Table& table, const CompactionJob& job,
                               const UpkeepPolicy& policy, const std::stop_token& stop) {
  const Snapshot& head = *table.metadata.current();
  Rewrite rewrite{.snapshot_id = head.id, .sequence = head.sequence};
  const auto leave_out = [&](const CompactionTask& task, const Error& error) -> Status {
    if (error.kind == ErrorKind::kUnavailable) return std::unexpected(error);
    WEIR_ASSIGN(const bool has_culprit, rewritable_.Blame(table, task));
    if (!has_culprit) return std::unexpected(error);
    rewrite.is_whole = false;
    return {};
  };
  const CompactionTask shared = SharedPart(job);
  const Result<RowMasks> masks = MaskRows(table, shared.inputs, shared.deletes);
  if (!masks) {
    WEIR_TRY(leave_out(shared, masks.error()));
    return rewrite;
  }
  for (const CompactionTask& task : job) {
    const Status done = RewriteTask(table, task, *masks, policy, stop, rewrite);
    if (!done) WEIR_TRY(leave_out(task, done.error()));
  }
  WEIR_TRY(SyncFiles(rewrite.files, policy.write));
  return rewrite;
}

Result<bool> Compactor::Fits(const Rewrite& rewrite, const Table& base) {
  if (WasRolledBack(rewrite, base.metadata)) return false;
  WEIR_TRY(files_.Refresh(base));
  const auto is_as_read = [&](const std::string& uri) {
    const LiveFile* file = files_.Find(uri);
    return file != nullptr && file->sequence <= rewrite.sequence && !files_.IsRepeated(uri);
  };
  if (!std::ranges::all_of(rewrite.inputs, is_as_read) ||
      !std::ranges::all_of(rewrite.applied, is_as_read)) {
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
  WEIR_ASSIGN(revision.added, WritePositionDeletes(std::move(carried), base.metadata));
  revision.removed = rewrite.inputs;
  for (const LiveFile* idle : files_.IdleDeletes(rewrite.inputs, rewrite.sequence)) {
    revision.removed.insert(idle->uri);
  }
  return revision;
}

}  // namespace weir::iceberg
