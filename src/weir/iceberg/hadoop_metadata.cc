#include "weir/iceberg/hadoop_metadata.h"

#include <algorithm>
#include <set>

#include "weir/base/datetime.h"
#include "weir/base/exact_json.h"
#include "weir/base/random.h"
#include "weir/iceberg/json.h"
#include "weir/iceberg/layout_change.h"

namespace weir::iceberg {

namespace {

void ChangeLayout(const TableMetadata& table, const TableUpdate& update, Json& next) {
  const LayoutChange change = PlanLayoutChange(table, update);
  if (change.added_schema) next["schemas"].push_back(*change.added_schema);
  for (const Json& spec : change.added_specs) next["partition-specs"].push_back(spec);
  if (update.schema) {
    next["current-schema-id"] = change.schema_id;
    next["last-column-id"] = change.last_column_id;
  }
  if (update.spec) {
    next["default-spec-id"] = change.spec_id;
    next["last-partition-id"] = change.last_partition_id;
  }
}

void Expire(const std::set<std::int64_t>& ids, Json& next) {
  const auto has_expired = [&](const Json& item) {
    return ids.contains(item.at("snapshot-id").get<Exact<std::int64_t>>());
  };
  for (const char* member : {"snapshots", "statistics", "partition-statistics"}) {
    if (next.contains(member) && next[member].is_array()) {
      std::erase_if(next[member].get_ref<Json::array_t&>(), has_expired);
    }
  }
  if (!next.contains("snapshot-log")) return;
  // With a gap in the log, time travel into it would find the wrong snapshot.
  auto& log = next["snapshot-log"].get_ref<Json::array_t&>();
  log.erase(log.begin(), std::find_if(log.rbegin(), log.rend(), has_expired).base());
}

}  // namespace

Json FirstMetadata(const NewTable& table, const std::string& location) {
  const FirstLayout layout = PlanFirstLayout(table);
  return {{"format-version", kFormatVersion},
          {"table-uuid", NewUuid()},
          {"location", location},
          {"last-sequence-number", 0},
          {"last-updated-ms", NowMillis()},
          {"last-column-id", layout.last_column_id},
          {"current-schema-id", 0},
          {"schemas", Json::array({layout.schema})},
          {"default-spec-id", 0},
          {"partition-specs", Json::array({layout.spec})},
          {"last-partition-id", layout.last_partition_id},
          {"default-sort-order-id", 0},
          {"sort-orders", Json::array({{{"order-id", 0}, {"fields", Json::array()}}})},
          {"properties", table.properties},
          {"current-snapshot-id", -1},
          {"refs", Json::object()},
          {"snapshots", Json::array()},
          {"snapshot-log", Json::array()},
          {"metadata-log", Json::array()}};
}

Json NextMetadata(const Table& base, const TableUpdate& update) {
  const TableMetadata& table = base.metadata;
  Json next = *table.document;
  // Readers refuse a log that goes back in time, as a clock may.
  const std::int64_t now = std::max(NowMillis(), table.last_updated_millis);
  next["last-updated-ms"] = now;
  next["metadata-log"].push_back(
      {{"timestamp-ms", table.last_updated_millis}, {"metadata-file", base.metadata_file}});
  for (const auto& [name, value] : update.properties) next["properties"][name] = value;
  ChangeLayout(table, update, next);
  if (next.contains("refs")) {
    for (const std::string& name : update.expired_refs) next["refs"].erase(name);
  }
  if (!update.expired_snapshots.empty()) {
    Expire({update.expired_snapshots.begin(), update.expired_snapshots.end()}, next);
  }
  if (const std::optional<Snapshot>& snapshot = update.snapshot) {
    next["snapshots"].push_back(SnapshotToJson(*snapshot, table));
    next["snapshot-log"].push_back(
        {{"timestamp-ms", snapshot->timestamp_millis}, {"snapshot-id", snapshot->id}});
    next["refs"]["main"] = MainBranchToJson(*snapshot, table);
    next["current-snapshot-id"] = snapshot->id;
    next["last-sequence-number"] = snapshot->sequence;
  }
  return next;
}

std::vector<std::string> TrimMetadataLog(Json& metadata, std::int64_t count) {
  auto& log = metadata.at("metadata-log").get_ref<Json::array_t&>();
  const auto kept = log.end() - std::min(count, std::ssize(log));
  std::vector<std::string> dropped;
  for (auto entry = log.begin(); entry != kept; ++entry) {
    dropped.push_back(entry->at("metadata-file").get<std::string>());
  }
  log.erase(log.begin(), kept);
  return dropped;
}

}  // namespace weir::iceberg
