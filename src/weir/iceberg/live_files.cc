#include "weir/iceberg/live_files.h"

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
  std::map<std::string, std::vector<std::string>> listed;
  for (auto& [manifest, files] : read) {
    std::vector<std::string>& uris = listed[manifest];
    for (LiveFile& file : std::exchange(files, {})) {
      uris.push_back(file.uri);
      Add(std::move(file), difference);
    }
  }
  for (const std::string& manifest : kept) listed.insert(listed_.extract(manifest));
  for (const auto& [manifest, uris] : listed_) {
    for (const std::string& uri : uris) Drop(uri, difference);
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
  if (!is_new) ++repeats_[file.uri];
  // Other deletes apply to a file that was removed and added again.
  const bool is_added_again = !is_new && known.sequence != file.sequence;
  if (is_added_again) difference.removed.push_back(known);
  if (is_new || is_added_again) difference.added.push_back(file);
  known = std::move(file);
}

void LiveFiles::Drop(const std::string& uri, Difference& difference) {
  const auto repeated = repeats_.find(uri);
  if (repeated == repeats_.end()) {
    difference.removed.push_back(std::move(files_.extract(uri).mapped()));
  } else if (--repeated->second == 0) {
    repeats_.erase(repeated);
  }
}

}  // namespace weir::iceberg
