#include "weir/iceberg/upkeep/policy.h"

#include <algorithm>

#include "weir/base/units.h"

namespace weir::iceberg {
namespace {

constexpr std::int64_t kDefaultMinSnapshots = 100;
constexpr std::int64_t kDefaultBufferBytes = 64 * kMiB;
constexpr std::int64_t kBytesPerDelete = 32;

}  // namespace

Result<UpkeepPolicy> ReadUpkeepPolicy(const UpkeepSpec& spec, const TableMetadata& table,
                                      std::optional<std::int64_t> memory_limit,
                                      const Properties& unstored) {
  Properties properties = unstored;
  // A folder that the table does not name yet may hold another's files.
  std::erase_if(properties, [](const auto& entry) { return entry.first.ends_with(".path"); });
  properties.insert(table.properties.begin(), table.properties.end());
  WEIR_ASSIGN(const HistoryOptions stored, ReadHistoryOptions(table.properties));
  WEIR_ASSIGN(const HistoryOptions history, ReadHistoryOptions(properties));
  UpkeepPolicy policy;
  policy.compacts = spec.compacts.value_or(true);
  policy.removes_files = history.removes_files && stored.removes_files;
  policy.retention = {.min_snapshots = spec.min_snapshots.value_or(
                          history.min_snapshots.value_or(kDefaultMinSnapshots)),
                      .max_snapshot_age_millis = history.max_snapshot_age_millis,
                      .max_ref_age_millis = history.max_ref_age_millis};
  if (spec.max_snapshot_age) {
    policy.retention.max_snapshot_age_millis = spec.max_snapshot_age->count();
  }

  WEIR_ASSIGN(policy.write, ReadWriteOptions(properties, table.location));
  if (spec.target_file_bytes) policy.write.target_file_bytes = *spec.target_file_bytes;
  const std::int64_t buffer_bytes =
      memory_limit ? std::clamp(*memory_limit / 16, 8 * kMiB, 1 * kGiB) : kDefaultBufferBytes;
  policy.write.parquet.row_group_bytes =
      std::min(policy.write.parquet.row_group_bytes, buffer_bytes / 2);
  policy.most_deletes = buffer_bytes / kBytesPerDelete;
  return policy;
}

}  // namespace weir::iceberg
