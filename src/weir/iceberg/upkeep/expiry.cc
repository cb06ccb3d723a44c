#include "weir/iceberg/upkeep/expiry.h"

#include <algorithm>
#include <set>
#include <utility>

namespace weir::iceberg {
namespace {

/// Each commit loads every snapshot, so weir's own age keeps only so many of a branch.
constexpr std::int64_t kDefaultAgeMillis = 60L * 60 * 1000;
constexpr std::size_t kMostByDefaultAge = 1000;
/// Iceberg's default age, which other engines count on.
constexpr std::int64_t kIcebergAgeMillis = 5L * 24 * 60 * 60 * 1000;
constexpr const char* kFlinkJob = "flink.job-id";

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

/// Which sink of Flink, Spark or Kafka Connect made a commit; empty if none did.
Properties SinkOf(const Snapshot& snapshot) {
  Properties sink;
  for (const auto& [key, value] : snapshot.summary) {
    if (key == kFlinkJob || key == "flink.operator-id" || key == "spark.sql.streaming.queryId") {
      sink.emplace(key, value);
    } else if (key.starts_with("kafka.connect.offsets.")) {
      sink.emplace(key, "");
    }
  }
  return sink;
}

/// Such a sink walks from the head to its last commit, parent by parent. One that has been silent
/// for long is taken to be retired.
std::size_t CountForSinks(const History& history, std::int64_t now_millis) {
  std::set<Properties> sinks;
  std::size_t count = 0;
  for (std::size_t index = 0; index < history.size(); ++index) {
    if (now_millis - history[index]->timestamp_millis >= kIcebergAgeMillis) continue;
    Properties sink = SinkOf(*history[index]);
    if (!sink.empty() && sinks.insert(std::move(sink)).second) count = index + 1;
  }
  return count;
}

const Snapshot* NewestOfFlink(const TableMetadata& table) {
  const Snapshot* newest = nullptr;
  for (const auto& [id, snapshot] : table.snapshots) {
    if (!snapshot.summary.contains(kFlinkJob)) continue;
    if (newest == nullptr || snapshot.sequence > newest->sequence) newest = &snapshot;
  }
  return newest;
}

bool HasLapsed(const TableMetadata& table, const SnapshotRef& ref, const Retention& retention,
               std::int64_t now_millis) {
  const auto age = ref.max_ref_age_millis ? ref.max_ref_age_millis : retention.max_ref_age_millis;
  const Snapshot* snapshot = table.FindSnapshot(ref.snapshot_id);
  return age && snapshot != nullptr && now_millis - snapshot->timestamp_millis > *age;
}

}  // namespace

Expiry PlanExpiry(const TableMetadata& table, const Retention& retention, std::int64_t now_millis,
                  const std::set<std::int64_t>& kept) {
  Expiry expiry;
  std::set<std::int64_t> retained = kept;
  std::set<std::int64_t> for_sinks;
  std::set<std::int64_t> in_branches;
  if (table.current_snapshot_id) retained.insert(*table.current_snapshot_id);
  for (const auto& [name, ref] : table.refs) {
    if (name != "main" && HasLapsed(table, ref, retention, now_millis)) {
      expiry.refs.push_back(name);
      continue;
    }
    retained.insert(ref.snapshot_id);
    if (ref.is_tag) continue;
    const History history = table.AncestryOf(ref.snapshot_id);
    const std::size_t wanted = CountRetained(history, ref, retention, now_millis);
    const std::size_t needed = CountForSinks(history, now_millis);
    for (std::size_t index = 0; index < history.size(); ++index) {
      in_branches.insert(history[index]->id);
      if (index < wanted) retained.insert(history[index]->id);
      if (index < needed) for_sinks.insert(history[index]->id);
    }
  }
  const Snapshot* of_flink = NewestOfFlink(table);
  if (of_flink != nullptr && !for_sinks.contains(of_flink->id)) retained.insert(of_flink->id);
  const std::int64_t age = retention.max_snapshot_age_millis.value_or(kIcebergAgeMillis);
  for (const auto& [id, snapshot] : table.snapshots) {
    // One that is in no branch was rolled back, or waits to be published.
    const bool is_young = !in_branches.contains(id) && now_millis - snapshot.timestamp_millis < age;
    if (retained.contains(id) || is_young) continue;
    if (for_sinks.contains(id)) {
      ++expiry.held_for_sinks;
    } else {
      expiry.snapshots.push_back(snapshot);
    }
  }
  std::ranges::stable_sort(expiry.snapshots, {}, &Snapshot::sequence);
  return expiry;
}

}  // namespace weir::iceberg
