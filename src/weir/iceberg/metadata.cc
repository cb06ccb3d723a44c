#include "weir/iceberg/metadata.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "weir/base/exact_json.h"
#include "weir/format/compression.h"
#include "weir/iceberg/errors.h"
#include "weir/iceberg/json.h"
#include "weir/iceberg/layout.h"

namespace weir::iceberg {
namespace {

/// Older writers say -1 for none.
std::optional<std::int64_t> ReadSnapshotId(const Json& json, std::string_view key) {
  const std::int64_t id = MemberOr<Exact<std::int64_t>>(json, key, -1);
  return id == -1 ? std::nullopt : std::optional(id);
}

Snapshot ReadSnapshot(const Json& json) {
  return {.id = json.at("snapshot-id").get<Exact<std::int64_t>>(),
          .parent_id = ReadSnapshotId(json, "parent-snapshot-id"),
          .sequence = MemberOr<Exact<std::int64_t>>(json, "sequence-number"),
          .timestamp_millis = json.at("timestamp-ms").get<Exact<std::int64_t>>(),
          .manifest_list = json.at("manifest-list").get<std::string>(),
          .summary = MemberOr<Properties>(json, "summary")};
}

std::optional<std::int64_t> OptionalNumber(const Json& json, std::string_view key) {
  const auto found = json.find(key);
  if (found == json.end() || found->is_null()) return std::nullopt;
  return found->get<Exact<std::int64_t>>();
}

/// Older writers have no refs, so `main` follows the current snapshot.
void ReadRefs(const Json& json, TableMetadata& table) {
  for (const auto& [name, ref] : MemberOr<Json::object_t>(json, "refs")) {
    table.refs[name] = {.snapshot_id = ref.at("snapshot-id").get<Exact<std::int64_t>>(),
                        .is_tag = ref.at("type") == "tag",
                        .min_snapshots = OptionalNumber(ref, "min-snapshots-to-keep"),
                        .max_snapshot_age_millis = OptionalNumber(ref, "max-snapshot-age-ms"),
                        .max_ref_age_millis = OptionalNumber(ref, "max-ref-age-ms")};
  }
  if (table.current_snapshot_id) {
    table.refs["main"].snapshot_id = *table.current_snapshot_id;
  } else {
    table.refs.erase("main");
  }
}

/// A writer counts on from each of these.
bool HasRoomToCount(const Json& json, const TableMetadata& table) {
  // The specification reserves the field ids above it.
  constexpr int kHighestId = 2'147'483'447;
  int highest =
      std::max({table.last_column_id, table.last_partition_id, table.specs.rbegin()->first});
  if (json.contains("schemas")) {
    for (const Json& schema : json.at("schemas")) {
      highest = std::max<int>(highest, MemberOr<Exact<int>>(schema, "schema-id"));
    }
  }
  return highest <= kHighestId && table.last_sequence < INT64_MAX;
}

Result<TableMetadata> ReadMembers(const Json& json, std::string_view what) {
  TableMetadata table{.format_version = json.at("format-version").get<Exact<int>>()};
  if (table.format_version < 1 || table.format_version > kFormatVersion) {
    return NotSupported(
        fmt::format("{} has format version {}", Printable(what), table.format_version),
        "use a table of format version 2");
  }
  table.uuid = MemberOr<std::string>(json, "table-uuid");
  table.location = WithoutTrailingSlashes(json.at("location").get<std::string>());
  if (table.format_version > 1) {
    table.last_sequence = json.at("last-sequence-number").get<Exact<std::int64_t>>();
  }
  table.last_updated_millis = json.at("last-updated-ms").get<Exact<std::int64_t>>();
  WEIR_TRY(ReadLayout(json, what, table));
  if (!HasRoomToCount(json, table)) return Damaged(what, "an id or sequence number is too high");
  table.properties = MemberOr<Properties>(json, "properties");
  if (json.contains("snapshots")) {
    for (const Json& item : json.at("snapshots")) {
      Snapshot snapshot = ReadSnapshot(item);
      if (snapshot.timestamp_millis < 0) return Damaged(what, "a snapshot is from before 1970");
      table.snapshots[snapshot.id] = std::move(snapshot);
    }
  }
  table.current_snapshot_id = ReadSnapshotId(json, "current-snapshot-id");
  if (table.current_snapshot_id && table.current() == nullptr) {
    return Damaged(what, "its current snapshot is not among its snapshots");
  }
  ReadRefs(json, table);
  return table;
}

}  // namespace

const Snapshot* TableMetadata::FindSnapshot(std::optional<std::int64_t> id) const {
  const auto found = id ? snapshots.find(*id) : snapshots.end();
  return found == snapshots.end() ? nullptr : &found->second;
}

std::vector<const Snapshot*> TableMetadata::AncestryOf(std::optional<std::int64_t> head) const {
  std::vector<const Snapshot*> ancestry;
  // The count ends a cycle in damaged metadata.
  for (const Snapshot* snapshot = FindSnapshot(head);
       snapshot != nullptr && ancestry.size() < snapshots.size();
       snapshot = FindSnapshot(snapshot->parent_id)) {
    ancestry.push_back(snapshot);
  }
  return ancestry;
}

Result<std::string> UnpackMetadata(std::string bytes, std::string_view what) {
  constexpr std::string_view kGzipMagic = "\x1F\x8B";
  if (!bytes.starts_with(kGzipMagic)) return bytes;
  Result<std::string> text = Decompress(Compression::kGzip, bytes);
  if (!text) return Damaged(what, text.error().message);
  return text;
}

Result<TableMetadata> ReadTableMetadata(Json document, std::string_view what) {
  WEIR_ASSIGN(TableMetadata table, ReadJson(what, [&] { return ReadMembers(document, what); }));
  table.document = std::make_shared<const Json>(std::move(document));
  return table;
}

Json SnapshotToJson(const Snapshot& snapshot, const TableMetadata& table) {
  Json json = {{"snapshot-id", snapshot.id},
               {"sequence-number", snapshot.sequence},
               {"timestamp-ms", snapshot.timestamp_millis},
               {"manifest-list", snapshot.manifest_list},
               {"summary", snapshot.summary},
               {"schema-id", table.schema_id}};
  if (snapshot.parent_id) json["parent-snapshot-id"] = *snapshot.parent_id;
  return json;
}

Json MainBranchToJson(const Snapshot& snapshot, const TableMetadata& table) {
  Json branch = MemberOr<Json>(MemberOr<Json>(*table.document, "refs"), "main");
  if (!branch.is_object()) branch = Json::object();
  branch["type"] = "branch";
  branch["snapshot-id"] = snapshot.id;
  return branch;
}

std::string WithoutTrailingSlashes(std::string_view location) {
  return std::string(location.substr(0, location.find_last_not_of('/') + 1));
}

}  // namespace weir::iceberg
