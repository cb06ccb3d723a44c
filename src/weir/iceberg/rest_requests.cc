#include "weir/iceberg/rest_requests.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "weir/base/exact_json.h"
#include "weir/iceberg/json.h"
#include "weir/iceberg/layout_change.h"

namespace weir::iceberg {
namespace {

/// Stands for the schema or spec that the request has just added, whichever id the catalog gave it.
constexpr int kLastAdded = -1;

/// The requirement `assert-<what>`, whose one member has the same name.
Json Unchanged(const std::string& what, int value) {
  return {{"type", "assert-" + what}, {what, value}};
}

Json RefIsAt(const std::string& name, std::optional<std::int64_t> id) {
  return {
      {"type", "assert-ref-snapshot-id"}, {"ref", name}, {"snapshot-id", id ? Json(*id) : Json()}};
}

Json Requirements(const TableMetadata& base, const TableUpdate& update) {
  const bool expires = !update.expired_snapshots.empty() || !update.expired_refs.empty();
  Json requirements = Json::array({{{"type", "assert-table-uuid"}, {"uuid", base.uuid}}});
  if (update.snapshot || expires) requirements.push_back(RefIsAt("main", base.current_snapshot_id));
  for (const auto& [name, ref] : base.refs) {
    if (expires && name != "main") requirements.push_back(RefIsAt(name, ref.snapshot_id));
  }
  if (update.snapshot || update.schema || update.spec) {
    requirements.push_back(Unchanged("current-schema-id", base.schema_id));
    requirements.push_back(Unchanged("default-spec-id", base.spec_id));
  }
  if (update.schema) {
    requirements.push_back(Unchanged("last-assigned-field-id", base.last_column_id));
  }
  if (update.spec || update.adds_unpartitioned_spec) {
    requirements.push_back(Unchanged("last-assigned-partition-id", base.last_partition_id));
  }
  return requirements;
}

void AddLayout(const TableMetadata& base, const TableUpdate& update, Json& updates) {
  const LayoutChange change = PlanLayoutChange(base, update);
  if (change.added_schema) {
    updates.push_back({{"action", "add-schema"},
                       {"schema", *change.added_schema},
                       {"last-column-id", change.last_column_id}});
  }
  if (update.schema) {
    updates.push_back({{"action", "set-current-schema"},
                       {"schema-id", change.added_schema ? kLastAdded : change.schema_id}});
  }
  for (const Json& spec : change.added_specs) {
    updates.push_back({{"action", "add-spec"}, {"spec", spec}});
  }
  if (update.spec) {
    const int id = base.specs.contains(change.spec_id) ? change.spec_id : kLastAdded;
    updates.push_back({{"action", "set-default-spec"}, {"spec-id", id}});
  }
}

void AddExpiry(const TableMetadata& base, const TableUpdate& update, Json& updates) {
  for (const std::string& name : update.expired_refs) {
    updates.push_back({{"action", "remove-snapshot-ref"}, {"ref-name", name}});
  }
  if (update.expired_snapshots.empty()) return;
  // Not every catalog drops a snapshot's statistics with it.
  for (const std::string member : {"statistics", "partition-statistics"}) {
    for (const Json& file : MemberOr<Json>(*base.document, member)) {
      const std::int64_t id = MemberOr<Exact<std::int64_t>>(file, "snapshot-id");
      if (!std::ranges::contains(update.expired_snapshots, id)) continue;
      updates.push_back({{"action", "remove-" + member}, {"snapshot-id", id}});
    }
  }
  // Java catalogs before 1.9 fail on an update with more than one id.
  for (const std::int64_t id : update.expired_snapshots) {
    updates.push_back({{"action", "remove-snapshots"}, {"snapshot-ids", Json::array({id})}});
  }
}

}  // namespace

Json CreateRequest(const TableName& name, const NewTable& wanted) {
  const FirstLayout layout = PlanFirstLayout(wanted);
  Json request = {
      {"name", name.table}, {"schema", layout.schema}, {"properties", wanted.properties}};
  request["properties"]["format-version"] = std::to_string(kFormatVersion);
  if (!wanted.partitions.empty()) request["partition-spec"] = layout.spec;
  if (!wanted.location.empty()) request["location"] = wanted.location;
  return request;
}

Json CommitRequest(const TableMetadata& base, const TableUpdate& update) {
  Json updates = Json::array();
  AddLayout(base, update, updates);
  if (update.snapshot) {
    updates.push_back(
        {{"action", "add-snapshot"}, {"snapshot", SnapshotToJson(*update.snapshot, base)}});
    Json move = MainBranchToJson(*update.snapshot, base);
    move.update({{"action", "set-snapshot-ref"}, {"ref-name", "main"}});
    updates.push_back(std::move(move));
  }
  AddExpiry(base, update, updates);
  if (!update.properties.empty()) {
    updates.push_back({{"action", "set-properties"}, {"updates", update.properties}});
  }
  return {{"requirements", Requirements(base, update)}, {"updates", std::move(updates)}};
}

}  // namespace weir::iceberg
