#include "weir/dialect/streamt/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/dialect/streamt/scalars.h"
#include "weir/document/parse.h"
#include "weir/document/text_file.h"

namespace weir::streamt {
namespace {

namespace fs = std::filesystem;

constexpr int kMostErrors = 100;

/// Any other section may hold addresses and credentials, a misspelt one too.
constexpr std::array<std::string_view, 10> kPublicSections = {
    "apiVersion", "project", "environment", "sources",  "models",
    "tests",      "udfs",    "exposures",   "defaults", "rules"};
constexpr std::array<std::string_view, 3> kPrivateKeys = {"runtime", "config", "url"};

}  // namespace

ProjectFiles::ProjectFiles(const std::string& folder, Diagnostics& diagnostics)
    : folder_(folder == "." ? "" : folder), diagnostics_(diagnostics) {}

bool ProjectFiles::HasFolder(std::string_view name) const {
  std::error_code ignored;
  return fs::is_directory(PathOf(name), ignored);
}

std::optional<fs::path> ProjectFiles::FindYaml(const std::string& stem) const {
  for (const char* extension : {".yml", ".yaml"}) {
    std::error_code ignored;
    if (fs::exists(PathOf(stem + extension), ignored)) return PathOf(stem + extension);
  }
  return std::nullopt;
}

std::vector<fs::path> ProjectFiles::List(std::string_view folder,
                                         const std::vector<std::string_view>& extensions) {
  std::vector<fs::path> paths;
  if (!HasFolder(folder)) return paths;
  std::error_code error;
  for (fs::directory_iterator entry(PathOf(folder), error); entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code ignored;
    if (std::ranges::contains(extensions, entry->path().extension().string()) &&
        !entry->is_directory(ignored)) {
      paths.push_back(entry->path());
    }
  }
  if (error) AddError({PathOf(folder)}, "cannot read the folder: " + error.message());
  std::ranges::sort(paths);
  return paths;
}

std::optional<std::string> ProjectFiles::ReadText(const fs::path& path) {
  Result<std::string> text = ReadTextFile(path);
  if (text) return *std::move(text);
  AddError(text.error().location, text.error().message);
  return std::nullopt;
}

std::optional<Node> ProjectFiles::ReadYaml(const fs::path& path) {
  const std::optional<std::string> text = ReadText(path);
  if (!text) return std::nullopt;
  const std::vector<std::string_view> lines = Split(*text, '\n');
  Result<Node> root = ParseDocument(*text, Syntax::kYaml, path);
  if (!root) {
    // Which section a broken line belongs to is unknown.
    const int line = root.error().location.line;
    if (line >= 1 && line <= std::ssize(lines) &&
        std::ranges::any_of(kPrivateKeys, [&](auto key) { return text->contains(key); })) {
      RegisterSecret(lines[line - 1]);
    }
    AddError(root.error().location, root.error().message, root.error().hint);
    return std::nullopt;
  }
  if (root->kind == NodeKind::kNull) root->kind = NodeKind::kObject;
  if (!root->is_object()) {
    AddError({path}, "the file must hold an object, with keys such as 'sources'");
    return std::nullopt;
  }
  for (const Node& section : root->children) {
    FindPrivateLines(section, !std::ranges::contains(kPublicSections, section.key), lines);
  }
  ResolveAsYaml11(*root, *text);
  return *std::move(root);
}

void ProjectFiles::FindPrivateLines(const Node& node, bool is_private,
                                    const std::vector<std::string_view>& lines) {
  is_private = is_private || std::ranges::contains(kPrivateKeys, node.key);
  const int line = node.location.line;
  if (is_private && node.children.empty() && line >= 1 && line <= std::ssize(lines)) {
    private_lines_.try_emplace({node.location.file, line}, lines[line - 1]);
  }
  for (const Node& child : node.children) FindPrivateLines(child, is_private, lines);
}

void ProjectFiles::GuardLine(const Location& location) {
  // The whole line is the secret: a value such as `local` would be masked in the export too.
  if (const auto line = private_lines_.extract({location.file, location.line})) {
    RegisterSecret(line.mapped());
  }
}

void ProjectFiles::AddError(const Location& location, std::string message, std::string hint,
                            std::string_view code) {
  if (++error_count_ <= kMostErrors) {
    GuardLine(location);
    diagnostics_.AddError(std::string(code), location, std::move(message), std::move(hint));
  } else if (error_count_ == kMostErrors + 1) {
    diagnostics_.AddError(std::string(code), {},
                          fmt::format("only the first {} errors are listed", kMostErrors));
  }
}

void ProjectFiles::AddNotice(const Location& location, std::string message, std::string hint) {
  GuardLine(location);
  diagnostics_.AddWarning(std::string(kNotice), location, std::move(message), std::move(hint));
}

}  // namespace weir::streamt
