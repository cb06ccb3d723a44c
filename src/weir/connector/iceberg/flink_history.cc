#include "weir/connector/iceberg/flink_history.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "weir/base/text.h"
#include "weir/connector/iceberg/stored_record.h"
#include "weir/connector/owner_watch.h"
#include "weir/model/flink_operator.h"

namespace weir {
namespace {

using iceberg::Snapshot;
using History = std::vector<const Snapshot*>;

std::string SummaryValue(const Snapshot& snapshot, const std::string& key) {
  const auto found = snapshot.summary.find(key);
  return found == snapshot.summary.end() ? std::string() : found->second;
}

bool IsOf(const Snapshot& snapshot, const std::string& operator_id) {
  return SummaryValue(snapshot, kFlinkOperatorKey) == operator_id;
}

/// Of those that were not seen to be rolled back. Expiry may have cut it off from the current one.
const Snapshot* FindNewest(const iceberg::TableMetadata& table, const std::string& operator_id) {
  const History ancestry = table.Ancestry();
  if (ancestry.empty()) return nullptr;
  for (const Snapshot* snapshot : ancestry) {
    if (IsOf(*snapshot, operator_id)) return snapshot;
  }
  const Snapshot* newest = nullptr;
  for (const auto& [id, snapshot] : table.snapshots) {
    if (snapshot.sequence >= ancestry.back()->sequence || !IsOf(snapshot, operator_id)) continue;
    if (newest == nullptr || snapshot.sequence > newest->sequence) newest = &snapshot;
  }
  return newest;
}

FlinkCommit CommitOf(const Snapshot& snapshot) {
  const std::string checkpoint = SummaryValue(snapshot, "flink.max-committed-checkpoint-id");
  return {.job_id = SummaryValue(snapshot, "flink.job-id"),
          .checkpoint = ParseInt64(checkpoint).value_or(0),
          .committed_millis = snapshot.timestamp_millis};
}

/// An idle job commits every tenth checkpoint all the same.
bool ChangesRows(const Snapshot& snapshot) {
  constexpr std::array kCounts = {"added-data-files", "added-delete-files", "deleted-data-files"};
  return std::ranges::any_of(kCounts, [&](const char* key) {
    const std::string count = SummaryValue(snapshot, key);
    return !count.empty() && count != "0";
  });
}

/// Whether snapshots after `sequence` have expired from the far end of `history`.
bool HasGapAfter(const History& history, std::int64_t sequence) {
  return !history.empty() && history.back()->sequence > sequence + 1;
}

/// Null if no commit after `as_of`, up to `newest`, has changed rows.
const Snapshot* FindLastRows(const iceberg::TableMetadata& table, const Snapshot& newest,
                             const std::string& operator_id, std::int64_t as_of) {
  const History history = table.AncestryOf(newest.id);
  const Snapshot* oldest = nullptr;
  for (const Snapshot* snapshot : history) {
    if (snapshot->sequence <= as_of) break;
    if (!IsOf(*snapshot, operator_id)) continue;
    if (ChangesRows(*snapshot)) return snapshot;
    oldest = snapshot;
  }
  return HasGapAfter(history, as_of) ? oldest : nullptr;
}

}  // namespace

FlinkHistory ReadFlinkHistory(const iceberg::TableMetadata& table, const std::string& pipeline,
                              const Standing& standing) {
  FlinkHistory flink{.is_owner = standing.record && standing.record->owner == kFlinkOwner};
  const std::int64_t as_of = standing.positions_as_of();
  const std::string operator_id = FlinkOperatorId(pipeline);
  const Snapshot* newest = FindNewest(table, operator_id);
  std::int64_t moved_on_at = as_of;
  std::set<std::string> current_jobs;
  if (newest != nullptr && newest->sequence > as_of) {
    flink.last_commit = CommitOf(*newest);
    flink.is_cut_off = !std::ranges::contains(table.Ancestry(), newest);
    if (const Snapshot* rows = FindLastRows(table, *newest, operator_id, as_of)) {
      flink.last_rows = CommitOf(*rows);
      moved_on_at = rows->sequence;
    }
  } else if (flink.is_owner && HasGapAfter(table.Ancestry(), as_of)) {
    flink.last_commit.emplace();
  }
  for (const auto& [id, snapshot] : table.snapshots) {
    if (!IsOf(snapshot, operator_id)) continue;
    (snapshot.sequence < moved_on_at ? flink.superseded_jobs : current_jobs)
        .insert(CommitOf(snapshot).job_id);
  }
  for (const std::string& job : current_jobs) flink.superseded_jobs.erase(job);
  return flink;
}

std::set<std::int64_t> NewestFlinkSnapshots(const iceberg::TableMetadata& table) {
  std::set<std::int64_t> ids;
  for (const std::string& pipeline : StoredPipelines(table)) {
    if (const Snapshot* newest = FindNewest(table, FlinkOperatorId(pipeline)))
      ids.insert(newest->id);
  }
  return ids;
}

std::string Describe(const FlinkCommit& commit) {
  if (commit.job_id.empty()) return "Flink may have committed in snapshots that have expired";
  const std::string job = Printable(commit.job_id);
  if (commit.checkpoint == kEndOfInput) {
    return fmt::format("Flink job {} has committed the end of its input", job);
  }
  return fmt::format("Flink job {} has committed checkpoint {}", job, commit.checkpoint);
}

Status CheckNotFlinks(const FlinkHistory& flink, const std::string& pipeline,
                      std::string_view where) {
  if (!flink.has_pipeline()) return {};
  return Fail(ErrorKind::kFenced, kPositionsOwned,
              fmt::format("pipeline '{}' in {} is owned by '{}': {}", Printable(pipeline), where,
                          kFlinkOwner,
                          flink.last_commit ? Describe(*flink.last_commit) : "it was handed over"),
              "leave it to Flink; or stop the Flink job, and take the pipeline "
              "back with `weir reset FILE --to START`: see docs/flink-hand-over.md");
}

Status CheckNotFlinks(const iceberg::Table& table, const std::string& pipeline,
                      std::string_view where) {
  const Result<Standing> standing = FindStanding(table, pipeline, where);
  if (!standing) return {};
  return CheckNotFlinks(ReadFlinkHistory(table.metadata, pipeline, *standing), pipeline, where);
}

}  // namespace weir
