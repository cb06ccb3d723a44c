#include "weir/iceberg/upkeep/orphans.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "weir/base/text.h"
#include "weir/iceberg/json.h"
#include "weir/iceberg/manifest.h"
#include "weir/iceberg/upkeep/places.h"
#include "weir/storage/local.h"

namespace weir::iceberg {
namespace {

using Names = std::unordered_set<std::string>;
/// Paths from the table's location, each with a slash at its end; empty is the location itself.
using Folders = std::set<std::string>;

std::string FolderPart(std::string_view path) {
  return std::string(path.substr(0, path.rfind('/') + 1));
}

bool IsWithin(const Folders& folders, std::string_view path) {
  return std::ranges::any_of(folders,
                             [&](const std::string& folder) { return path.starts_with(folder); });
}

bool IsVersion(std::string_view path) {
  return path.ends_with(".metadata.json") || path.ends_with(".metadata.json.gz");
}

/// By Hadoop's custom, which spares checksums and other tools' state.
bool IsHidden(std::string_view path) {
  return std::ranges::any_of(Split(path, '/'), [](std::string_view part) {
    return (part.starts_with('.') || part.starts_with('_')) && !part.contains('=') &&
           !ScratchFile::IsBesideName(part);
  });
}

Result<Names> NamesInMetadata(const Table& table) {
  return ReadJson(table.metadata_file, [&]() -> Result<Names> {
    Names names = {"version-hint.text", NameOf(table.metadata_file)};
    for (const auto& [list, member] :
         {std::pair("metadata-log", "metadata-file"), std::pair("statistics", "statistics-path"),
          std::pair("partition-statistics", "statistics-path")}) {
      for (const Json& entry : MemberOr<Json>(*table.metadata.document, list)) {
        names.insert(NameOf(entry.at(member).get<std::string>()));
      }
    }
    return names;
  });
}

Result<Names> NamesInUse(const Table& table) {
  WEIR_ASSIGN(Names names, NamesInMetadata(table));
  Names read;
  for (const auto& [id, snapshot] : table.metadata.snapshots) {
    names.insert(NameOf(snapshot.manifest_list));
    WEIR_ASSIGN(const auto manifests, ReadManifestList(*table.store, snapshot));
    for (const ManifestFile& manifest : manifests) {
      if (!read.insert(manifest.uri).second) continue;
      names.insert(NameOf(manifest.uri));
      WEIR_ASSIGN(const auto files, ReadLiveFiles(*table.store, table.metadata, manifest));
      for (const LiveFile& file : files) names.insert(NameOf(file.uri));
    }
  }
  return names;
}

struct Identity {
  std::string uuid;
  std::string location;
};

Result<Identity> ReadIdentity(FileStore& store, const std::string& uri) {
  WEIR_ASSIGN(std::string bytes, store.Read(uri));
  WEIR_ASSIGN(const std::string text, UnpackMetadata(std::move(bytes), uri));
  return ReadJson(uri, [&]() -> Result<Identity> {
    const Json json = Json::parse(text);
    return Identity{.uuid = MemberOr<std::string>(json, "table-uuid"),
                    .location = json.at("location").get<std::string>()};
  });
}

/// The folders of the tables that lie within this one's location. Fails if one has the very same.
Result<Folders> FindOtherTables(const Table& table, const std::vector<ListedFile>& listed,
                                const Folders& own_metadata, const Names& in_use) {
  const std::string& location = table.metadata.location;
  Folders others;
  for (const ListedFile& file : listed) {
    for (const std::string_view marker : {"/_delta_log/", "/.hoodie/", "/_weir/"}) {
      const std::size_t at = file.name.find(marker);
      if (at != std::string::npos) others.insert(file.name.substr(0, at + 1));
    }
    const std::string folder = FolderPart(file.name);
    const bool is_beside_own = own_metadata.contains(folder);
    if (!IsVersion(file.name) || IsHidden(file.name) || others.contains(folder)) continue;
    if (is_beside_own && in_use.contains(NameOf(file.name))) continue;
    const std::string uri = location + "/" + file.name;
    const Result<Identity> identity = ReadIdentity(*table.store, uri);
    if (!identity && identity.error().code == kFileMissing) continue;
    if (!identity) return std::unexpected(identity.error());
    const std::optional<std::string> below = PathBelow(location, identity->location);
    if (identity->uuid == table.metadata.uuid && (is_beside_own || below == "")) continue;
    if (is_beside_own || below == "") {
      return Fail(ErrorKind::kInvalid, "location-shared",
                  fmt::format("{} belongs to another table in the same location, whose files "
                              "would be taken for orphans",
                              Printable(uri)),
                  "if that table was dropped, remove its .metadata.json files, and run again");
    }
    others.insert(folder);
    if (below) others.insert(*below + "/");
    // Its location may be spelled in a way that weir cannot follow.
    if (folder.ends_with("/metadata/")) {
      others.insert(FolderPart(folder.substr(0, folder.size() - 1)));
    }
  }
  return others;
}

/// `usual`, and the one that the table's properties name if that is within its location.
Folders OwnFolders(const std::string& location, const std::string& usual, const std::string& chosen,
                   Orphans& orphans) {
  const std::optional<std::string> below = PathBelow(location, chosen);
  if (below && !below->empty()) return {usual, *below + "/"};
  orphans.passed_over.push_back(fmt::format(
      "{} is no folder within the table's location, so others may use it", Printable(chosen)));
  return {usual};
}

}  // namespace

Result<Orphans> FindOrphans(const Table& table, const std::vector<ListedFile>& listed,
                            const UpkeepPolicy& policy, std::int64_t before_millis) {
  const std::string& location = table.metadata.location;
  Orphans orphans;
  const Folders data = OwnFolders(location, "data/", policy.write.data_folder, orphans);
  const Folders metadata = OwnFolders(location, "metadata/", policy.write.metadata_folder, orphans);
  WEIR_ASSIGN(const Names in_use, NamesInUse(table));
  WEIR_ASSIGN(const Folders others, FindOtherTables(table, listed, metadata, in_use));
  for (const std::string& folder : others) {
    if (folder.empty() || IsWithin({others.begin(), others.find(folder)}, folder)) continue;
    orphans.passed_over.push_back(
        Printable(fmt::format("{}/{} holds another table", location, folder)));
  }
  for (const ListedFile& file : listed) {
    const bool is_own = (IsWithin(data, file.name) || IsWithin(metadata, file.name)) &&
                        !IsWithin(others, file.name) && !IsHidden(file.name);
    // A catalog that does not say which version is current may mean any.
    const bool may_be_current = table.metadata_file.empty() && IsVersion(file.name);
    if (!is_own || may_be_current || in_use.contains(NameOf(file.name))) continue;
    if (file.modified_millis >= before_millis) {
      ++orphans.too_young;
      continue;
    }
    orphans.old.emplace_back(location + "/" + file.name, file.size);
  }
  return orphans;
}

}  // namespace weir::iceberg
