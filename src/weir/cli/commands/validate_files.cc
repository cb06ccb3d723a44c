#include "weir/cli/commands/validate_files.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <set>
#include <string_view>
#include <system_error>
#include <utility>

#include "weir/base/text.h"
#include "weir/dialect/seatunnel/file.h"
#include "weir/document/parse.h"
#include "weir/document/regex.h"
#include "weir/document/text_file.h"

namespace weir::cli {
namespace {

namespace fs = std::filesystem;

enum class Content : std::uint8_t { kContract, kOtherDialect, kUnrelated };

bool HasDocumentExtension(const fs::path& path) {
  static const std::set<std::string> extensions = {".conf", ".hocon", ".json", ".yaml", ".yml"};
  return extensions.contains(Lowercase(path.extension().string()));
}

/// Of a file that is too large or not text, the ASCII of its beginning still tells what it is.
std::string ReadBeginning(std::ifstream& file) {
  std::string bytes(64 * kKiB, '\0');
  file.read(bytes.data(), std::ssize(bytes));
  std::erase_if(bytes, [](unsigned char byte) { return byte == 0 || byte > 0x7F; });
  return bytes;
}

/// Stricter than for a file that is named, since a folder holds the files of other tools too. A
/// broken contract must still count, or it would pass by being skipped.
Content Recognise(const std::string& path) {
  static const Regex contract(R"((?m)(?:^|[{,])[ \t]*+["']?(?:fluidVersion|exposes)\b)");
  static const Regex pipeline(R"((?m)(?:^|[{,][ \t]*+|^[ \t]*+(?="))["']?weir["']?[ \t]*+:)");
  static const Regex source(R"(\bsource"?\s*+[:=]?\s*+[\[{])");
  static const Regex sink(R"(\bsink"?\s*+[:=]?\s*+[\[{])");
  std::ifstream file(path, std::ios::binary);
  if (!file) return Content::kContract;
  const Result<std::string> whole = ReadTextFile(path);
  const std::string text = whole ? *whole : ReadBeginning(file);
  if (seatunnel::IsJob(text, path)) {
    return source.Matches(text) && sink.Matches(text) ? Content::kOtherDialect
                                                      : Content::kUnrelated;
  }
  if (!contract.Matches(text) && !pipeline.Matches(text)) return Content::kUnrelated;
  const Result<Node> root = ParseDocument(text, Syntax::kYaml, path);
  if (!root || !whole) return contract.Matches(text) ? Content::kContract : Content::kOtherDialect;
  // With `exposes` alone it is an overlay, or a part that another file includes.
  const Node& top = *root;
  if (top["fluidVersion"].exists() || (top["exposes"].exists() && top["kind"].exists())) {
    return Content::kContract;
  }
  return top["weir"].text.empty() ? Content::kUnrelated : Content::kOtherDialect;
}

class FolderSearch {
 public:
  FolderSearch(bool contracts_only, FilesToValidate& found)
      : contracts_only_(contracts_only), found_(found) {}

  void Search(const fs::path& folder) {
    if (!IsNew(folder)) return;
    std::error_code error;
    std::vector<fs::path> entries;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      if (!entry->path().filename().string().starts_with('.')) entries.push_back(entry->path());
    }
    if (error) {
      found_.errors.push_back({.code = "unreadable-file",
                               .message = "cannot read the folder: " + error.message(),
                               .location = {folder}});
    }
    std::ranges::sort(entries);
    for (const fs::path& entry : entries) Visit(entry);
  }

 private:
  /// Links are followed, but lead nowhere twice.
  bool IsNew(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    return error || seen_.insert(real).second;
  }

  void Visit(const fs::path& entry) {
    std::error_code ignored;
    const fs::file_status status = fs::status(entry, ignored);
    if (fs::is_directory(status)) {
      Search(entry);
    } else if (HasDocumentExtension(entry) && !fs::is_other(status) && IsNew(entry)) {
      const Content content = Recognise(entry);
      const bool is_wanted =
          content == Content::kContract || (content == Content::kOtherDialect && !contracts_only_);
      (is_wanted ? found_.files : found_.skipped).push_back(entry);
    }
  }

  bool contracts_only_;
  FilesToValidate& found_;
  std::set<fs::path> seen_;
};

}  // namespace

FilesToValidate FindFilesToValidate(std::span<const std::string> operands, bool contracts_only) {
  FilesToValidate found;
  for (const std::string& operand : operands) {
    if (std::error_code ignored; !fs::is_directory(operand, ignored)) {
      found.files.push_back(operand);
      continue;
    }
    const std::size_t before = found.files.size() + found.errors.size();
    FolderSearch(contracts_only, found).Search(operand);
    if (found.files.size() + found.errors.size() > before) continue;
    found.errors.push_back(
        {.code = "not-a-contract",
         .message = contracts_only ? "the folder holds no FLUID contract"
                                   : "the folder holds no contract, pipeline file or job",
         .location = {operand},
         .hint = "weir looks in .yaml, .yml, .json, .conf and .hocon files that are not hidden"});
  }
  // Operands may overlap.
  std::set<fs::path> listed;
  const auto is_repeat = [&](const std::string& path) {
    return !listed.insert(fs::path(path).lexically_normal()).second;
  };
  std::erase_if(found.files, is_repeat);
  std::erase_if(found.skipped, is_repeat);
  return found;
}

}  // namespace weir::cli
