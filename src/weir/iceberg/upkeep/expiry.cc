#include "weir/iceberg/upkeep/expiry.h"

#include <algorithm>
#include <set>
#include <utility>

namespace weir::iceberg {
namespace {

/// Each commit loads every snapshot, so weir's own age keeps only so many of a branch.
constexpr std::int64_t kDefaultAgeMillis = 60L * 60 * 1000;
constexpr std::size_t kMostByDefaultAge = 1000;

using History = std::vector<const Snapshot*>;

std::size_t CountRetained(const History& history, const SnapshotRef& branch,
                          const Retention& retention, std::int64_t now_millis) {
  const std::optional<std::int64_t> age = branch.max_snapshot_age_millis
                                              ? branch.max_snapshot_age_millis
                                              : retention.max_snapshot_age_millis;
  const std::int64_t fewest =
      std::max<std::int64_t>(branch.min_snapshots.value_or(retention.min_snapshots), 1);
  auto count = static_cast<std::size_t>(std::min(fewest, std::ssize(history)));
  while (count < history.size() && (age || count < kMostByDefaultAge) &&
         now_millis - history[count]->timestamp_millis < age.value_or(kDefaultAgeMillis)) {
    ++count;
  }
  return count;
}

/// A Flink sink that restores walks from the head to its last commit, parent by parent.
std::size_t CountForFlink(const History& history) {
  std::set<std::pair<std::string, std::string>> sinks;
  std::size_t count = 0;
  for (std::size_t index = 0; index < history.size(); ++index) {
    const Properties& summary = history[index]->summary;
    const auto job = summary.find("flink.job-id");
    if (job == summary.end()) continue;
    const auto sink = summary.find("flink.operator-id");
    if (sinks.emplace(job->second, sink == summary.end() ? "" : sink->second).second) {
      count = index + 1;
    }
  }
  return count;
}

bool HasLapsed(const TableMetadata& table, const SnapshotRef& ref, const Retention& retention,
               std::int64_t now_millis) {
  const auto age = ref.max_ref_age_millis ? ref.max_ref_age_millis : retention.max_ref_age_millis;
  const Snapshot* snapshot = table.FindSnapshot(ref.snapshot_id);
  return age && snapshot != nullptr && now_millis - snapshot->timestamp_millis > *age;
}

}  // namespace

History HistoryOf(const TableMetadata& table, std::int64_t head) {
  History history;
  // The count ends a cycle in damaged metadata.
  for (const Snapshot* snapshot = table.FindSnapshot(head);
       snapshot != nullptr && history.size() < table.snapshots.size();
       snapshot = table.FindSnapshot(snapshot->parent_id)) {
    history.push_back(snapshot);
  }
  return history;
}

Expiry PlanExpiry(const TableMetadata& table, const Retention& retention, std::int64_t now_millis) {
  Expiry expiry;
  std::set<std::int64_t> retained;
  std::set<std::int64_t> for_flink;
  std::set<std::int64_t> in_branches;
  if (table.current_snapshot_id) retained.insert(*table.current_snapshot_id);
  for (const auto& [name, ref] : table.refs) {
    if (name != "main" && HasLapsed(table, ref, retention, now_millis)) {
      expiry.refs.push_back(name);
      continue;
    }
    retained.insert(ref.snapshot_id);
    if (ref.is_tag) continue;
    const History history = HistoryOf(table, ref.snapshot_id);
    const std::size_t kept = CountRetained(history, ref, retention, now_millis);
    const std::size_t needed = CountForFlink(history);
    for (std::size_t index = 0; index < history.size(); ++index) {
      in_branches.insert(history[index]->id);
      if (index < kept) retained.insert(history[index]->id);
      if (index < needed) for_flink.insert(history[index]->id);
    }
  }
  const std::int64_t age = retention.max_snapshot_age_millis.value_or(kDefaultAgeMillis);
  for (const auto& [id, snapshot] : table.snapshots) {
    // One that is in no branch was rolled back, or waits to be published.
    const bool is_young = !in_branches.contains(id) && now_millis - snapshot.timestamp_millis < age;
    if (retained.contains(id) || is_young) continue;
    if (for_flink.contains(id)) {
      ++expiry.held_for_flink;
    } else {
      expiry.snapshots.push_back(snapshot);
    }
  }
  std::ranges::stable_sort(expiry.snapshots, {}, &Snapshot::sequence);
  return expiry;
}

}  // namespace weir::iceberg
