#include "weir/iceberg/snapshot_summary.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/text.h"

namespace weir::iceberg {
namespace {

/// One thing that a summary counts.
struct Measure {
  std::string name;
  std::int64_t value = 0;
  /// Starts the key for what is removed.
  const char* removal = "removed-";
  bool has_total = true;
};

std::vector<Measure> Measures(const FileTally& tally) {
  const auto& [data, positions, equalities] = tally.counts;
  return {{"data-files", data.files, "deleted-"},
          {"records", data.records, "deleted-"},
          {"files-size", tally.bytes},
          {"delete-files", positions.files + equalities.files},
          {"position-deletes", positions.records},
          {"equality-deletes", equalities.records},
          {"position-delete-files", positions.files, "removed-", false},
          {"equality-delete-files", equalities.files, "removed-", false}};
}

std::optional<std::int64_t> TotalOf(const Snapshot* snapshot, const std::string& key) {
  if (snapshot == nullptr) return 0;
  const auto found = snapshot->summary.find(key);
  return found == snapshot->summary.end() ? std::nullopt : ParseInt64(found->second);
}

const char* Operation(const FileTally& added, const FileTally& removed, bool rewrites) {
  if (rewrites) return "replace";
  const auto& [data, positions, equalities] = added.counts;
  const bool deletes = positions.files + equalities.files > 0 || !removed.partitions.empty();
  return deletes ? "overwrite" : "append";
}

}  // namespace

void FileTally::Add(const DataFile& file) {
  Count& count = counts[std::to_underlying(file.content)];
  ++count.files;
  count.records += file.records;
  bytes += file.bytes;
  partitions.insert(file.partition);
}

void FileTally::Add(const FileTally& other) {
  for (std::size_t index = 0; index < counts.size(); ++index) {
    counts[index].files += other.counts[index].files;
    counts[index].records += other.counts[index].records;
  }
  bytes += other.bytes;
  partitions.insert(other.partitions.begin(), other.partitions.end());
}

Properties Summarize(const FileTally& added, const FileTally& removed, const Snapshot* parent,
                     bool rewrites) {
  std::size_t partitions = added.partitions.size();
  for (const Partition& partition : removed.partitions) {
    partitions += added.partitions.contains(partition) ? 0 : 1;
  }
  Properties summary = {{"operation", Operation(added, removed, rewrites)},
                        {"engine-name", "weir"},
                        {"added-data-files", "0"},
                        {"added-records", "0"},
                        {"added-files-size", "0"},
                        {"changed-partition-count", std::to_string(partitions)}};
  const std::vector<Measure> gains = Measures(added);
  const std::vector<Measure> losses = Measures(removed);
  for (std::size_t index = 0; index < gains.size(); ++index) {
    const Measure& gain = gains[index];
    const std::int64_t loss = losses[index].value;
    if (gain.value > 0) summary["added-" + gain.name] = std::to_string(gain.value);
    if (loss > 0) summary[gain.removal + gain.name] = std::to_string(loss);
    const std::optional<std::int64_t> before = TotalOf(parent, "total-" + gain.name);
    if (gain.has_total && before && *before + gain.value >= loss) {
      summary["total-" + gain.name] = std::to_string(*before + gain.value - loss);
    }
  }
  return summary;
}

}  // namespace weir::iceberg
