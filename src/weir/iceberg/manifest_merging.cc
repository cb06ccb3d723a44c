#include "weir/iceberg/manifest_merging.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "weir/base/text.h"
#include "weir/iceberg/partition_tuple.h"
#include "weir/iceberg/upkeep_properties.h"

namespace weir::iceberg {
namespace {

using Manifests = std::vector<const ManifestFile*>;

void ReadCount(const Properties& properties, const std::string& name, std::int64_t& count) {
  const auto found = properties.find(name);
  if (found == properties.end()) return;
  count = ParseInt64(ReadableValue(name, found->second)).value_or(count);
}

/// Keeps the smallest, up to one manifest's worth, which bounds the work of a commit. One that
/// outweighs all the smaller ones is left out, so that no entry is copied at every merge.
void KeepCheapMerge(Manifests& small, std::int64_t target_bytes) {
  std::ranges::stable_sort(small, {}, &ManifestFile::live_files);
  std::int64_t bytes = 0;
  std::int64_t files = 0;
  std::size_t kept = 0;
  for (std::size_t index = 0; index < small.size(); ++index) {
    bytes += small[index]->bytes;
    if (bytes > target_bytes) break;
    if (index < 2 || small[index]->live_files() <= files) kept = index + 1;
    files += small[index]->live_files();
  }
  small.resize(kept);
}

}  // namespace

Result<ManifestOptions> ReadManifestOptions(const Properties& properties) {
  ManifestOptions options;
  ReadCount(properties, "commit.manifest.target-size-bytes", options.target_bytes);
  ReadCount(properties, "commit.manifest.min-count-to-merge", options.min_count_to_merge);
  if (const auto found = properties.find("commit.manifest-merge.enabled");
      found != properties.end()) {
    options.merges = Lowercase(ReadableValue(found->first, found->second)) == "true";
  }
  return options;
}

std::vector<ManifestFile> ManifestsToMerge(const TableMetadata& table,
                                           std::span<const ManifestFile> manifests,
                                           ManifestMerging merging,
                                           const ManifestOptions& options) {
  if (merging == ManifestMerging::kNone || !options.merges) return {};
  const bool all = merging == ManifestMerging::kAll;
  std::map<std::pair<std::int64_t, std::int64_t>, Manifests> groups;
  for (const ManifestFile& manifest : manifests) {
    const auto spec = table.specs.find(static_cast<int>(manifest.spec_id));
    if (spec == table.specs.end() || !HasWritableTuples(spec->second)) continue;
    if (manifest.live_files() > 0 && manifest.bytes < options.target_bytes / (all ? 1 : 2)) {
      groups[{manifest.content, manifest.spec_id}].push_back(&manifest);
    }
  }
  std::vector<ManifestFile> due;
  for (auto& [group, small] : groups) {
    if (!all && std::ssize(small) < options.min_count_to_merge) continue;
    if (!all) KeepCheapMerge(small, options.target_bytes);
    if (small.size() < 2) continue;
    for (const ManifestFile* manifest : small) due.push_back(*manifest);
  }
  return due;
}

}  // namespace weir::iceberg
