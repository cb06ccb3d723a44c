#include "weir/iceberg/manifest_rewriter.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "weir/base/text.h"

namespace weir::iceberg {

Result<ManifestRewriter::Carried> ManifestRewriter::Carry(const ManifestTarget& target,
                                                          std::vector<ManifestFile> manifests,
                                                          const std::set<std::string>& removed,
                                                          ManifestMerging merging) {
  if (removed != removed_) {
    *this = {};
    removed_ = removed;
  }
  std::erase_if(manifests, [](const ManifestFile& manifest) { return manifest.live_files() == 0; });
  std::set<std::string> listed;
  for (const ManifestFile& manifest : manifests) listed.insert(manifest.uri);
  std::erase_if(rewrites_, [&](const Rewrite& rewrite) {
    return !std::ranges::includes(listed, rewrite.inputs);
  });

  WEIR_ASSIGN(std::set<std::string> due, FindHolders(target, manifests));
  const auto is_rewritten = [&](const ManifestFile& manifest) { return IsRewritten(manifest); };
  std::erase_if(manifests, is_rewritten);
  for (const ManifestFile& manifest :
       ManifestsToMerge(target.table, manifests, merging, target.options)) {
    due.insert(manifest.uri);
  }
  // The oldest come first, so that entries stay in the order of their commits.
  std::map<std::tuple<std::int64_t, std::int64_t, std::size_t>, std::vector<ManifestFile>> groups;
  for (const ManifestFile& manifest : std::views::reverse(manifests)) {
    if (!due.contains(manifest.uri)) continue;
    const std::size_t apart = target.options.merges ? 0 : groups.size();
    groups[{manifest.content, manifest.spec_id, apart}].push_back(manifest);
  }
  for (const auto& [group, inputs] : groups) WEIR_TRY(RewriteTogether(target, inputs));

  std::erase_if(manifests, is_rewritten);
  Carried carried{.untouched = std::move(manifests)};
  for (const Rewrite& rewrite : rewrites_) {
    carried.written.insert(carried.written.begin(), rewrite.outputs.begin(), rewrite.outputs.end());
    carried.removed.Add(rewrite.removed);
  }
  return carried;
}

/// The URIs of the manifests in which the files to remove are live. It reads no more than it must.
Result<std::set<std::string>> ManifestRewriter::FindHolders(
    const ManifestTarget& target, std::span<const ManifestFile> manifests) {
  std::set<std::string> holders;
  std::set<std::string> missing = removed_;
  const auto take = [&](const ManifestFile& manifest) {
    for (const std::string& uri : searched_.at(manifest.uri)) {
      missing.erase(uri);
      holders.insert(manifest.uri);
    }
  };
  std::vector<ManifestFile> unread;
  for (const ManifestFile& manifest : manifests) {
    if (searched_.contains(manifest.uri)) {
      take(manifest);
    } else if (!missing.empty()) {
      unread.push_back(manifest);
    }
  }
  if (missing.empty()) return holders;
  const auto search = [&](const FetchedManifest& manifest) -> Result<bool> {
    WEIR_ASSIGN(std::vector<LiveFile> files, DecodeLiveFiles(target.table, manifest));
    std::vector<std::string>& held = searched_[manifest.listed.uri];
    for (LiveFile& file : files) {
      if (removed_.contains(file.uri)) held.push_back(std::move(file.uri));
    }
    take(manifest.listed);
    return !missing.empty();
  };
  WEIR_TRY(FetchManifests(target.files.store(), unread, search));
  if (missing.empty()) return holders;
  return Fail(ErrorKind::kExternal, std::string(kTableChanged),
              fmt::format("the table no longer holds {}, which was to be removed from it",
                          Printable(*missing.begin())),
              "run again, since another writer has changed the table");
}

Status ManifestRewriter::RewriteTogether(const ManifestTarget& target,
                                         std::span<const ManifestFile> inputs) {
  Rewrite rewrite;
  ManifestSeries series(target);
  const auto copy = [&](EntryHistory history, const DataFile& file) {
    history.status = EntryStatus::kExisting;
    if (removed_.contains(file.uri)) {
      history.status = EntryStatus::kDeleted;
      history.snapshot_id = target.snapshot_id;
      rewrite.removed.Add(file);
    }
    return series.Add(history, file);
  };
  WEIR_TRY(FetchManifests(target.files.store(), inputs, [&](const FetchedManifest& manifest) {
    rewrite.inputs.insert(manifest.listed.uri);
    return ForEachLiveEntry(target.table, manifest, copy).transform([] { return true; });
  }));
  WEIR_ASSIGN(rewrite.outputs, series.Finish());
  rewrites_.push_back(std::move(rewrite));
  return {};
}

bool ManifestRewriter::IsRewritten(const ManifestFile& manifest) const {
  return std::ranges::any_of(
      rewrites_, [&](const Rewrite& rewrite) { return rewrite.inputs.contains(manifest.uri); });
}

}  // namespace weir::iceberg
