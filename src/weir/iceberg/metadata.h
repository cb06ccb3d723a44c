#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/partition.h"
#include "weir/model/type.h"

namespace weir::iceberg {

using Properties = std::map<std::string, std::string>;

/// The only one that is written.
inline constexpr int kFormatVersion = 2;

struct Snapshot {
  std::int64_t id = 0;
  /// Some engines clear it when the parent expires, and others keep it.
  std::optional<std::int64_t> parent_id;
  std::int64_t sequence = 0;
  std::int64_t timestamp_millis = 0;
  std::string manifest_list;
  Properties summary;
};

/// A branch or a tag. What is absent is left to the table's properties.
struct SnapshotRef {
  std::int64_t snapshot_id = 0;
  bool is_tag = false;
  std::optional<std::int64_t> min_snapshots;
  std::optional<std::int64_t> max_snapshot_age_millis;
  std::optional<std::int64_t> max_ref_age_millis;
};

/// One version of a table.
struct TableMetadata {
  int format_version = kFormatVersion;
  std::string uuid;
  /// With no slash at its end.
  std::string location;
  std::int64_t last_sequence = 0;
  std::int64_t last_updated_millis = 0;
  int schema_id = 0;
  Schema schema;
  /// The ids of the key's fields.
  std::vector<int> identifier_ids;
  int last_column_id = 0;
  int spec_id = 0;
  /// By id; the current one is among them.
  std::map<int, PartitionSpec> specs;
  int last_partition_id = 0;
  Properties properties;
  /// All that are retained, by id.
  std::map<std::int64_t, Snapshot> snapshots;
  std::optional<std::int64_t> current_snapshot_id;
  /// By name, with `main` if there is a current snapshot.
  std::map<std::string, SnapshotRef> refs;
  /// As it was read, with the members that are not above.
  std::shared_ptr<const nlohmann::json> document;

  [[nodiscard]] const PartitionSpec& spec() const { return specs.at(spec_id); }
  /// Null if there is none, or it has expired.
  [[nodiscard]] const Snapshot* FindSnapshot(std::optional<std::int64_t> id) const;
  [[nodiscard]] const Snapshot* current() const { return FindSnapshot(current_snapshot_id); }
  /// The snapshot `head` and its ancestors, newest first, as far as they are retained.
  [[nodiscard]] std::vector<const Snapshot*> AncestryOf(std::optional<std::int64_t> head) const;
  [[nodiscard]] std::vector<const Snapshot*> Ancestry() const {
    return AncestryOf(current_snapshot_id);
  }
};

/// The JSON text of a metadata file, which another engine may have compressed.
Result<std::string> UnpackMetadata(std::string bytes, std::string_view what);

/// Reads format versions 1 and 2. `what` names the document in errors.
Result<TableMetadata> ReadTableMetadata(nlohmann::json document, std::string_view what);

/// A snapshot that is added to `table`.
nlohmann::json SnapshotToJson(const Snapshot& snapshot, const TableMetadata& table);
/// The branch `main` moved to `snapshot`, with the retention that it has in `table`.
nlohmann::json MainBranchToJson(const Snapshot& snapshot, const TableMetadata& table);

std::string WithoutTrailingSlashes(std::string_view location);

}  // namespace weir::iceberg
