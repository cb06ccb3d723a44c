#include "weir/connector/file/inputs.h"

#include <arrow/io/interfaces.h>
#include <arrow/result.h>
#include <arrow/util/utf8.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>
#include <span>
#include <system_error>
#include <utility>

#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/base/uri.h"
#include "weir/document/regex.h"
#include "weir/storage/local.h"

namespace weir::file {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kS3Prefix = "s3://";
constexpr std::string_view kWildcards = "*?[";

fs::file_type TypeOf(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path.empty() ? "." : path, ignored).type();
}

bool IsFolder(const fs::path& path) { return TypeOf(path) == fs::file_type::directory; }

bool IsHidden(std::string_view name) { return name.starts_with('.') || name.starts_with('_'); }

bool HasWildcard(std::string_view text) {
  return text.find_first_of(kWildcards) != std::string_view::npos;
}

/// At the start of a glob, a folder such as `orders [2024]` stands for itself if it is there.
bool MayBeLiteral(std::string_view part) {
  return part.find_first_not_of('*') != std::string_view::npos;
}

std::string Canonical(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path.empty() ? "." : path, ignored), ignored);
}

Result<std::vector<std::string>> NamesIn(const fs::path& folder) {
  return ListFolder(folder.empty() ? "." : folder);
}

std::unexpected<Error> Missing(std::string message) {
  return Fail(ErrorKind::kInvalid, "input-missing", std::move(message),
              "name a file, a folder or a glob, or - for standard input");
}

std::unexpected<Error> NoMatch(const std::string& pattern) {
  return Missing(fmt::format("no file matches '{}'", Printable(pattern)));
}

void WarnOfEmpty(const std::string& folder) {
  Log(LogLevel::kWarning, fmt::format("the folder {} holds no input", Printable(folder)));
}

bool IsStandardInput(const std::string& path) {
  return path == "-" || path == "/dev/stdin" || path == "/dev/fd/0";
}

/// Fails unless `path` is a file or a pipe.
Result<Input> DescribeInput(const std::string& path) {
  if (IsStandardInput(path)) {
    return Input{.kind = InputKind::kStandardInput, .name = "standard input"};
  }
  struct stat status{};
  if (stat(path.c_str(), &status) < 0) {
    if (errno != ENOENT && errno != ENOTDIR) return FileError("open", path, errno);
    return Missing(fmt::format("the input '{}' does not exist", Printable(path)));
  }
  if (!S_ISREG(status.st_mode)) {
    return Input{.kind = InputKind::kPipe, .name = Printable(path), .path = path};
  }
  std::string canonical = Canonical(path);
  arrow::util::InitializeUTF8();
  if (!arrow::util::ValidateUTF8(canonical)) {
    return Fail(ErrorKind::kInvalid, "input-name",
                fmt::format("the path {} is not UTF-8, so its position cannot be stored",
                            Printable(canonical)),
                "rename the file or its folder");
  }
  return Input{.name = Printable(path),
               .path = std::move(canonical),
               .inode = status.st_ino,
               .size = status.st_size};
}

/// Gathers files in sorted order, each once however many links lead to it.
class Gatherer {
 public:
  /// Adds a file, or all that is below a folder.
  Status Add(const fs::path& path) {
    const fs::file_type type = TypeOf(path);
    if (type != fs::file_type::regular && type != fs::file_type::directory) {
      Log(LogLevel::kWarning,
          fmt::format("passing over {}, which is not a file", Printable(path.string())));
      return {};
    }
    if (!seen_.insert(Canonical(path)).second) return {};
    if (type == fs::file_type::regular) {
      WEIR_ASSIGN(inputs_.emplace_back(), DescribeInput(path));
      return {};
    }
    WEIR_ASSIGN(const std::vector<std::string> names, NamesIn(path));
    for (const std::string& name : names) {
      if (!IsHidden(name)) WEIR_TRY(Add(path / name));
    }
    return {};
  }

  /// Adds what the remaining parts of a glob match below `base`.
  Status AddMatches(const fs::path& base, std::span<const fs::path> parts) {
    if (parts.empty()) return TypeOf(base) == fs::file_type::not_found ? Status() : Add(base);
    if (!IsFolder(base)) return {};
    const std::string part = parts.front();
    if (!HasWildcard(part)) return AddMatches(base / part, parts.subspan(1));
    if (part == "**") WEIR_TRY(AddMatches(base, parts.subspan(1)));
    WEIR_ASSIGN(const std::vector<std::string> names, NamesIn(base));
    for (const std::string& name : names) {
      if (IsHidden(name) && !IsHidden(part)) continue;
      std::error_code ignored;
      if (part == "**") {
        // As in a shell, `**` follows no link, and so no loop.
        if (!fs::is_symlink(base / name, ignored)) WEIR_TRY(AddMatches(base / name, parts));
      } else if (fnmatch(part.c_str(), name.c_str(), 0) == 0) {
        WEIR_TRY(AddMatches(base / name, parts.subspan(1)));
      }
    }
    return {};
  }

  std::vector<Input> Take() { return std::move(inputs_); }

 private:
  std::set<std::string> seen_;
  std::vector<Input> inputs_;
};

Result<std::vector<Input>> ListMatches(const std::string& pattern) {
  const fs::path whole(pattern);
  const std::vector<fs::path> parts(whole.begin(), whole.end());
  fs::path base;
  std::span<const fs::path> glob = parts;
  while (!glob.empty() && MayBeLiteral(glob.front().native()) && IsFolder(base / glob.front())) {
    base /= glob.front();
    glob = glob.subspan(1);
  }
  Gatherer gatherer;
  WEIR_TRY(gatherer.AddMatches(base, glob));
  std::vector<Input> inputs = gatherer.Take();
  if (inputs.empty()) return NoMatch(pattern);
  return inputs;
}

Result<std::vector<Input>> ListBelow(const std::string& folder) {
  Gatherer gatherer;
  WEIR_TRY(gatherer.Add(folder));
  std::vector<Input> inputs = gatherer.Take();
  if (inputs.empty()) WarnOfEmpty(folder);
  return inputs;
}

/// One spelling, since positions are stored by it.
std::string AsS3(const std::string& uri) { return "s3" + uri.substr(uri.find(':')); }

Input DescribeObject(std::string uri, std::int64_t size, std::shared_ptr<FileStore> store) {
  return {.name = Printable(uri), .path = std::move(uri), .size = size, .store = std::move(store)};
}

Result<std::optional<Input>> FindObject(const std::string& uri,
                                        const std::shared_ptr<FileStore>& store) {
  const bool has_key = uri.find('/', kS3Prefix.size()) != std::string::npos && !uri.ends_with('/');
  if (!has_key) return std::nullopt;
  const auto file = store->Open(uri);
  if (!file && file.error().code == kFileMissing) return std::nullopt;
  if (!file) return std::unexpected(file.error());
  return DescribeObject(uri, (*file)->GetSize().ValueOr(0), store);
}

using Parts = std::span<const std::string_view>;

/// Whether a glob reaches to a key, or to a folder above it, by the rules of Gatherer.
bool Reaches(Parts glob, Parts key) {
  if (glob.empty()) return std::ranges::none_of(key, IsHidden);
  if (key.empty()) return false;
  const std::string part(glob.front());
  if (part == "**" && Reaches(glob.subspan(1), key)) return true;
  if (IsHidden(key.front()) && !IsHidden(part)) return false;
  if (part == "**") return Reaches(glob, key.subspan(1));
  return fnmatch(part.c_str(), std::string(key.front()).c_str(), 0) == 0 &&
         Reaches(glob.subspan(1), key.subspan(1));
}

/// Takes from the start of `glob` the folders that are there under that very name, and returns
/// them.
std::string TakeLiteralFolders(std::vector<std::string_view>& glob,
                               std::span<const ListedFile> listed) {
  std::string folders;
  while (!glob.empty() && MayBeLiteral(glob.front())) {
    std::string deeper = fmt::format("{}{}/", folders, glob.front());
    const auto is_below = [&](const ListedFile& file) { return file.name.starts_with(deeper); };
    if (std::ranges::none_of(listed, is_below)) break;
    folders = std::move(deeper);
    glob.erase(glob.begin());
  }
  return folders;
}

Result<std::vector<Input>> ListObjects(std::string pattern,
                                       const std::shared_ptr<FileStore>& store) {
  WEIR_ASSIGN(std::optional<Input> single, FindObject(pattern, store));
  if (single) return std::vector{*std::move(single)};
  const bool is_folder = pattern.ends_with('/') && !HasWildcard(pattern);
  if (pattern.ends_with('/')) pattern.pop_back();
  const std::size_t wildcard = pattern.find_first_of(kWildcards);
  const std::string folder =
      wildcard == std::string::npos ? pattern : pattern.substr(0, pattern.rfind('/', wildcard));
  if (folder.size() <= kS3Prefix.size()) {
    return Missing(fmt::format("the input '{}' names no one bucket", Printable(pattern)));
  }
  std::vector<std::string_view> glob;
  if (folder != pattern) glob = Split(std::string_view(pattern).substr(folder.size() + 1), '/');

  WEIR_ASSIGN(const std::vector<ListedFile> listed, store->List(folder, ListDepth::kRecursive));
  const std::string base = TakeLiteralFolders(glob, listed);
  std::vector<Input> inputs;
  for (const ListedFile& file : listed) {
    const std::string_view name = file.name;
    if (!name.starts_with(base) || !Reaches(glob, Split(name.substr(base.size()), '/'))) continue;
    inputs.push_back(DescribeObject(folder + "/" + file.name, file.size, store));
  }
  if (!inputs.empty()) return inputs;
  // A store has no empty folders, so only its spelling tells one from a mistake.
  if (!glob.empty() || (!is_folder && listed.empty())) return NoMatch(pattern);
  WarnOfEmpty(pattern);
  return inputs;
}

Result<std::vector<Input>> ListAll(const FileSourceSpec& spec) {
  if (spec.path.empty()) return Missing("the input's path is empty");
  WEIR_TRY(CheckUri(spec.path));
  const std::optional<std::string> path = LocalPath(spec.path);
  if (!path) return ListObjects(AsS3(spec.path), MakeFileStore(spec.properties));
  if (*path != "-" && IsFolder(*path)) return ListBelow(*path);
  if (HasWildcard(*path) && TypeOf(*path) == fs::file_type::not_found) return ListMatches(*path);
  WEIR_ASSIGN(Input input, DescribeInput(*path));
  return std::vector{std::move(input)};
}

}  // namespace

Result<std::optional<Input>> FindFile(const std::string& path,
                                      const std::shared_ptr<FileStore>& store) {
  if (!LocalPath(path)) return FindObject(path, store);
  if (TypeOf(path) != fs::file_type::regular) return std::nullopt;
  WEIR_ASSIGN(Input input, DescribeInput(path));
  // A link may lead from the old path to the file's new one.
  return input.path == path ? std::optional(std::move(input)) : std::nullopt;
}

bool IsPipe(const std::string& path) {
  std::error_code ignored;
  return IsStandardInput(path) || fs::is_other(path, ignored);
}

Result<std::vector<Input>> ListInputs(const FileSourceSpec& spec) {
  WEIR_ASSIGN(std::vector<Input> inputs, ListAll(spec));
  if (spec.name_pattern.empty() || inputs.empty()) return inputs;
  const Regex pattern("\\A(?:" + spec.name_pattern + ")\\z");
  std::erase_if(inputs, [&](const Input& input) {
    return !pattern.Matches(fs::path(input.name).filename().string());
  });
  if (inputs.empty()) {
    Log(LogLevel::kWarning, fmt::format("no file of {} has a name that matches '{}'",
                                        Printable(spec.path), Printable(spec.name_pattern)));
  }
  return inputs;
}

bool Covers(const std::string& pattern, const std::string& path) {
  const std::optional<std::string> local = LocalPath(pattern);
  std::string root = local ? Canonical(*local) : AsS3(pattern);
  if (root.ends_with('/')) root.pop_back();
  if (path == root || path.starts_with(root + "/")) return true;
  // The folders that both begin with are no pattern, whatever characters they have.
  const std::string_view same(root.begin(), std::ranges::mismatch(root, path).in1);
  const std::size_t rest = same.rfind('/') + 1;
  return fnmatch(root.substr(rest).c_str(), path.substr(rest).c_str(), FNM_LEADING_DIR) == 0;
}

}  // namespace weir::file
