#include "weir/iceberg/upkeep/expired_files.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "weir/base/text.h"
#include "weir/iceberg/manifest.h"
#include "weir/iceberg/upkeep/places.h"
#include "weir/storage/local.h"

namespace weir::iceberg {
namespace {

/// The manifests of some snapshots, by name.
struct Manifests {
  std::map<std::string, ManifestFile> all;
  std::map<std::string, std::size_t> uses;
  std::size_t lists = 0;

  void Add(std::vector<ManifestFile> list) {
    ++lists;
    for (ManifestFile& manifest : list) {
      const std::string name = NameOf(manifest.uri);
      ++uses[name];
      all.emplace(name, std::move(manifest));
    }
  }

  [[nodiscard]] bool IsInEach(const std::string& name) const {
    return uses.contains(name) && uses.at(name) == lists;
  }
};

/// Another engine, or an earlier try, may have removed what has expired.
template <typename T>
Result<T> OrNoneIfMissing(Result<T> read) {
  if (!read && read.error().code == kFileMissing) return T();
  return read;
}

/// The retained snapshots that together reach all that any shares with the expired ones. weir adds
/// only new files, so what a later snapshot of its own shares, its parent does too.
std::vector<const Snapshot*> Keepers(const TableMetadata& table,
                                     std::span<const Snapshot> expired) {
  std::set<std::int64_t> gone;
  std::int64_t newest = 0;
  for (const Snapshot& snapshot : expired) {
    gone.insert(snapshot.id);
    newest = std::max(newest, snapshot.sequence);
  }
  std::vector<const Snapshot*> keepers;
  for (const auto& [id, snapshot] : table.snapshots) {
    const Snapshot* parent = table.FindSnapshot(snapshot.parent_id);
    const auto engine = snapshot.summary.find("engine-name");
    const bool is_implied = parent != nullptr && !gone.contains(parent->id) &&
                            snapshot.sequence > newest && engine != snapshot.summary.end() &&
                            engine->second == "weir";
    if (!gone.contains(id) && !is_implied) keepers.push_back(&snapshot);
  }
  return keepers;
}

/// After a link, `..` leads elsewhere than it reads, and at a NUL the system ends a path. The
/// folder itself may be spelled with `..`, since that is the table's own choice.
bool IsSurelyBelow(const std::string& folder, std::string_view uri) {
  if (uri.contains('\0') || !PathBelow(folder, uri)) return false;
  if (uri.starts_with(folder + "/")) uri.remove_prefix(folder.size());
  return !std::ranges::contains(Split(uri, '/'), std::string_view(".."));
}

/// Files that were imported from elsewhere are not the table's to remove.
bool IsOwn(const std::string& uri, const TableMetadata& table, const WriteOptions& options) {
  return IsSurelyBelow(table.location, uri) || IsSurelyBelow(options.data_folder, uri) ||
         IsSurelyBelow(options.metadata_folder, uri);
}

}  // namespace

Result<std::vector<std::string>> FindExpiredFiles(const Table& table,
                                                  std::span<const Snapshot> expired,
                                                  const UpkeepPolicy& policy) {
  if (expired.empty() || !policy.removes_files) return {};
  FileStore& store = *table.store;
  Manifests former;
  std::map<std::string, std::string> lists;
  for (const Snapshot& snapshot : expired) {
    WEIR_ASSIGN(auto list, OrNoneIfMissing(ReadManifestList(store, snapshot)));
    if (!list.empty()) former.Add(std::move(list));
    lists[NameOf(snapshot.manifest_list)] = snapshot.manifest_list;
  }
  Manifests kept;
  for (const Snapshot* snapshot : Keepers(table.metadata, expired)) {
    WEIR_ASSIGN(auto list, ReadManifestList(store, *snapshot));
    kept.Add(std::move(list));
    lists.erase(NameOf(snapshot->manifest_list));
  }

  std::vector<std::string> manifests;
  std::multimap<std::string, std::string> files;
  for (const auto& [name, manifest] : former.all) {
    if (kept.all.contains(name)) continue;
    WEIR_ASSIGN(const auto live, OrNoneIfMissing(ReadLiveFiles(store, table.metadata, manifest)));
    for (const LiveFile& file : live) files.emplace(NameOf(file.uri), file.uri);
    manifests.push_back(manifest.uri);
  }
  for (const auto& [name, manifest] : kept.all) {
    // A snapshot lists a file once, so a manifest that stood beside those has none of theirs.
    if (files.empty() || former.IsInEach(name)) continue;
    WEIR_ASSIGN(const auto live, ReadLiveFiles(store, table.metadata, manifest));
    for (const LiveFile& file : live) files.erase(NameOf(file.uri));
  }

  std::vector<std::string> uris;
  for (const auto& [name, uri] : files) uris.push_back(uri);
  std::ranges::sort(uris);
  uris.erase(std::ranges::unique(uris).begin(), uris.end());
  uris.insert(uris.end(), manifests.begin(), manifests.end());
  for (const auto& [name, uri] : lists) uris.push_back(uri);
  std::erase_if(uris,
                [&](const std::string& uri) { return !IsOwn(uri, table.metadata, policy.write); });
  return uris;
}

}  // namespace weir::iceberg
