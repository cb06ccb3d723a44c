#include "weir/iceberg/live_files.h"

#include <algorithm>
#include <set>
#include <utility>

#include "weir/iceberg/manifest_entries.h"

namespace weir::iceberg {
namespace {

std::map<int, std::vector<TypeKind>> PartitionKinds(const TableMetadata& table) {
  std::map<int, std::vector<TypeKind>> kinds;
  for (const auto& [id, spec] : table.specs) {
    for (const PartitionField& field : spec.fields) kinds[id].push_back(field.type.kind);
  }
  return kinds;
}

}  // namespace

Result<LiveFiles::Difference> LiveFiles::Refresh(const Table& table) {
  const Snapshot* snapshot = table.metadata.current();
  std::string list = snapshot == nullptr ? "" : snapshot->manifest_list;
  auto kinds = PartitionKinds(table.metadata);
  const bool same_kinds = kinds == partition_kinds_;
  if (same_kinds && list == manifest_list_) return Difference();

  std::vector<ManifestFile> manifests;
  if (snapshot != nullptr) {
    WEIR_ASSIGN(manifests, ReadManifestList(*table.store, *snapshot));
  }
  std::set<std::string> kept;
  std::vector<ManifestFile> unread;
  for (const ManifestFile& manifest : manifests) {
    if (same_kinds && listed_.contains(manifest.uri)) {
      kept.insert(manifest.uri);
    } else if (manifest.live_files() > 0) {
      unread.push_back(manifest);
    }
  }
  std::map<std::string, std::vector<LiveFile>> read;
  WEIR_TRY(FetchManifests(*table.store, unread, [&](const FetchedManifest& each) -> Result<bool> {
    WEIR_ASSIGN(read[each.listed.uri], DecodeLiveFiles(table.metadata, each));
    return true;
  }));

  // Adding comes first, so that a file which only moves to another manifest is no difference.
  Difference difference;
  std::map<std::string, std::vector<Entry>> listed;
  for (auto& [manifest, files] : read) {
    std::vector<Entry>& entries = listed[manifest];
    for (LiveFile& file : std::exchange(files, {})) {
      entries.push_back({.uri = file.uri, .sequence = file.sequence});
      Add(std::move(file), difference);
    }
  }
  for (const std::string& manifest : kept) listed.insert(listed_.extract(manifest));
  for (const auto& [manifest, entries] : listed_) {
    for (const Entry& entry : entries) Drop(entry, difference);
  }
  listed_ = std::move(listed);
  manifests_ = std::move(manifests);
  manifest_list_ = std::move(list);
  partition_kinds_ = std::move(kinds);
  return difference;
}

void LiveFiles::Add(LiveFile file, Difference& difference) {
  const auto [place, is_new] = files_.try_emplace(file.uri);
  LiveFile& known = place->second;
  if (is_new) {
    difference.added.push_back(file);
    known = std::move(file);
    return;
  }
  // Other deletes apply to a file that is added again.
  if (file.sequence > known.sequence) {
    difference.removed.push_back(known);
    difference.added.push_back(file);
  }
  if (file.sequence >= known.sequence) std::swap(known, file);
  repeats_[known.uri].push_back(std::move(file));
}

void LiveFiles::Drop(const Entry& entry, Difference& difference) {
  const auto repeated = repeats_.find(entry.uri);
  if (repeated == repeats_.end()) {
    difference.removed.push_back(std::move(files_.extract(entry.uri).mapped()));
    return;
  }
  std::vector<LiveFile>& others = repeated->second;
  auto gone = std::ranges::find(others, entry.sequence, &LiveFile::sequence);
  if (gone == others.end()) {
    gone = std::ranges::max_element(others, {}, &LiveFile::sequence);
    difference.added.push_back(*gone);
    difference.removed.push_back(std::exchange(files_.at(entry.uri), *gone));
  }
  others.erase(gone);
  if (others.empty()) repeats_.erase(repeated);
}

}  // namespace weir::iceberg
