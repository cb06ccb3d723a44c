#include "weir/iceberg/hadoop_catalog.h"

#include <fmt/format.h>

#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/base/uri.h"
#include "weir/iceberg/catalog_properties.h"
#include "weir/iceberg/errors.h"
#include "weir/iceberg/hadoop_metadata.h"
#include "weir/iceberg/json.h"
#include "weir/iceberg/layout_change.h"
#include "weir/iceberg/properties.h"
#include "weir/storage/local.h"

namespace weir::iceberg {
namespace {

struct Version {
  /// 0 if the table has none.
  std::int64_t number = 0;
  std::string path;
};

std::optional<std::int64_t> VersionNumber(std::string_view name) {
  if (!name.starts_with('v')) return std::nullopt;
  for (const std::string_view ending :
       {".gz.metadata.json", ".metadata.json", ".metadata.json.gz"}) {
    if (name.ends_with(ending)) return ParseInt64(name.substr(1, name.size() - ending.size() - 1));
  }
  return std::nullopt;
}

/// By listing, because a writer may have died before it wrote the hint.
Result<Version> HighestVersion(const std::string& metadata_folder) {
  WEIR_ASSIGN(const std::vector<std::string> names, ListFolder(metadata_folder));
  Version highest;
  bool has_other_metadata = false;
  for (const std::string& name : names) {
    const std::optional<std::int64_t> number = VersionNumber(name);
    if (number && *number > highest.number) highest = {*number, metadata_folder + "/" + name};
    has_other_metadata |= !name.starts_with('.') && name.ends_with(".metadata.json");
  }
  if (highest.number == 0 && has_other_metadata) {
    return BadSetting(fmt::format("{} holds a table of another kind of catalog",
                                  Printable(FolderOf(metadata_folder))),
                      "reach it through that catalog, or choose another warehouse");
  }
  return highest;
}

Result<std::string> ReadText(const Version& version) {
  WEIR_ASSIGN(std::string bytes, ReadFile(version.path));
  return UnpackMetadata(std::move(bytes), version.path);
}

Result<TableMetadata> ReadVersion(const Version& version) {
  WEIR_ASSIGN(const std::string text, ReadText(version));
  return ReadJson(version.path, [&] { return ReadTableMetadata(Json::parse(text), version.path); });
}

/// The commit has landed by now, so a failure is only worth a warning.
void WarnOnFailure(const Status& status) {
  if (!status) Log(LogLevel::kWarning, status.error().message);
}

/// Some readers trust the hint.
void WriteHint(const std::string& metadata_folder, std::int64_t version) {
  const std::string path = metadata_folder + "/version-hint.text";
  const std::string hint = std::to_string(version);
  if (ReadFile(path) == hint) return;
  // Hadoop would hold the new hint against its checksum of the old one.
  WarnOnFailure(RemoveFile(metadata_folder + "/.version-hint.text.crc"));
  WarnOnFailure(ReplaceFile(path, hint));
}

/// The caller holds the lock. Returns false if an engine that takes none was first.
Result<bool> WriteVersion(const std::string& metadata_folder, std::int64_t version,
                          const Json& metadata) {
  WEIR_ASSIGN(const std::string text, WriteJson(metadata));
  const std::string path = fmt::format("{}/v{}.metadata.json", metadata_folder, version);
  WEIR_ASSIGN(const bool created, CreateFileIfAbsent(path, text));
  if (created) WriteHint(metadata_folder, version);
  return created;
}

/// By name alone, so that the log cannot point at a file outside the table.
void RemoveVersions(const std::string& metadata_folder, const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    const std::string name = file.substr(file.rfind('/') + 1);
    if (VersionNumber(name)) WarnOnFailure(RemoveFile(fmt::format("{}/{}", metadata_folder, name)));
  }
}

bool IsSamePlace(const std::string& location, const std::string& folder) {
  const std::optional<std::string> path = LocalPath(location);
  std::error_code ignored;
  return path && (WithoutTrailingSlashes(*path) == folder ||
                  std::filesystem::equivalent(*path, folder, ignored));
}

Status CheckFolderName(std::string_view role, std::string_view name) {
  const auto refuse = [&](std::string hint) {
    return BadSetting(
        fmt::format("the {} '{}' cannot name a folder of the warehouse", role, Printable(name)),
        std::move(hint));
  };
  if (name.empty() || IsDots(name) || name.contains('/') || name.contains('\0')) {
    return refuse("use a name without a slash or a NUL, other than . and ..");
  }
  if (name.size() > kLongestFileName) {
    return refuse(fmt::format("use a name of at most {} bytes", kLongestFileName));
  }
  return {};
}

class HadoopCatalog final : public Catalog {
 public:
  HadoopCatalog(std::string warehouse, const Properties& properties)
      : warehouse_(std::move(warehouse)), store_(MakeFileStore(properties)) {}

  Result<std::optional<Table>> Load(const TableName& name) override {
    WEIR_ASSIGN(const std::string folder, TableFolder(name));
    WEIR_ASSIGN(Version version, HighestVersion(folder + "/metadata"));
    while (version.number > 0) {
      Result<Table> table = LoadVersion(folder, version);
      if (table || table.error().code != kFileMissing) return table;
      // A writer may have removed it as too old since the listing.
      const std::int64_t missing = version.number;
      WEIR_ASSIGN(version, HighestVersion(folder + "/metadata"));
      if (version.number == missing) return table;
    }
    return std::nullopt;
  }

  Result<Table> LoadOrCreate(const TableName& name, const NewTable& wanted) override {
    WEIR_ASSIGN(const std::string folder, TableFolder(name));
    if (!wanted.location.empty() && !IsSamePlace(wanted.location, folder)) {
      return BadSetting(fmt::format("a local catalog keeps the table in {}, not in '{}'",
                                    Printable(folder), Printable(wanted.location)),
                        "remove the location; 'write.data.path' puts the data files elsewhere");
    }
    const std::string metadata_folder = folder + "/metadata";
    WEIR_TRY(CreateFolders(metadata_folder));
    WEIR_ASSIGN(const FileLock lock, FileLock::Acquire(metadata_folder));
    WEIR_ASSIGN(Version version, HighestVersion(metadata_folder));
    if (version.number == 0) {
      WEIR_TRY(CheckNewTable(wanted));
      WEIR_TRY(WriteVersion(metadata_folder, 1, FirstMetadata(wanted, folder)));
      WEIR_ASSIGN(version, HighestVersion(metadata_folder));
    }
    WEIR_ASSIGN(Table table, LoadVersion(folder, version));
    WriteHint(metadata_folder, version.number);
    return table;
  }

  Result<bool> Commit(const TableName& name, const Table& base,
                      const TableUpdate& update) override {
    WEIR_ASSIGN(const std::string folder, TableFolder(name));
    const std::string metadata_folder = folder + "/metadata";
    WEIR_ASSIGN(const FileLock lock, FileLock::Acquire(metadata_folder));
    WEIR_ASSIGN(const Version version, HighestVersion(metadata_folder));
    if (version.path != base.metadata_file) return false;
    // A table that was dropped and made again may be at the same version.
    WEIR_ASSIGN(const std::string text, ReadText(version));
    if (!text.contains(base.metadata.uuid)) return false;

    return ReadJson(version.path, [&]() -> Result<bool> {
      Json next = NextMetadata(base, update);
      WEIR_ASSIGN(const WriteOptions options,
                  ReadWriteOptions(MemberOr<Properties>(next, "properties"), folder));
      const std::vector<std::string> dropped = TrimMetadataLog(next, options.previous_versions);
      WEIR_ASSIGN(const bool written, WriteVersion(metadata_folder, version.number + 1, next));
      if (written && options.delete_previous_versions) RemoveVersions(metadata_folder, dropped);
      return written;
    });
  }

 private:
  [[nodiscard]] Result<std::string> TableFolder(const TableName& name) const {
    WEIR_TRY(CheckFolderName("database", name.database));
    WEIR_TRY(CheckFolderName("table", name.table));
    return fmt::format("{}/{}/{}", warehouse_, name.database, name.table);
  }

  [[nodiscard]] Result<Table> LoadVersion(const std::string& folder, const Version& version) const {
    WEIR_ASSIGN(TableMetadata metadata, ReadVersion(version));
    if (!IsSamePlace(metadata.location, folder)) {
      return Fail(ErrorKind::kInvalid, "table-moved",
                  fmt::format("the table in {} was moved or copied from {}, where its metadata "
                              "still says that its files are",
                              Printable(folder), Printable(metadata.location)),
                  "move it back, or use a new warehouse: Iceberg stores absolute paths");
    }
    return Table{.metadata = std::move(metadata), .metadata_file = version.path, .store = store_};
  }

  std::string warehouse_;
  std::shared_ptr<FileStore> store_;
};

}  // namespace

Result<std::unique_ptr<Catalog>> MakeHadoopCatalog(const std::string& warehouse,
                                                   const Properties& properties) {
  RegisterSecrets(properties);
  WEIR_TRY(CheckHadoopProperties(properties));
  const std::optional<std::string> path = LocalPath(warehouse);
  if (!path) {
    return NotSupported(fmt::format("a Hadoop catalog cannot commit safely on the object store {}",
                                    Printable(warehouse)),
                        "use a REST catalog, or a local folder as the warehouse");
  }
  if (path->empty()) return BadSetting("a Hadoop catalog needs a warehouse", "name a local folder");
  WEIR_TRY(CheckUri(warehouse));
  std::error_code error;
  std::filesystem::path folder = std::filesystem::absolute(*path, error);
  if (!error) folder = std::filesystem::weakly_canonical(folder, error);
  if (error) return FileError("find", *path, error.value());
  return std::make_unique<HadoopCatalog>(WithoutTrailingSlashes(folder.string()), properties);
}

}  // namespace weir::iceberg
