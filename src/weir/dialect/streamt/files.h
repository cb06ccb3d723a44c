#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/base/diagnostic.h"
#include "weir/document/node.h"

namespace weir::streamt {

/// streamt's own codes.
inline constexpr std::string_view kParseError = "E501_PARSE_ERROR";
inline constexpr std::string_view kExportError = "E505_ODCS_INVALID";
inline constexpr std::string_view kNotice = "W000_WARNING";

/// Opens the files of one project, and reports on them without showing a runtime setting.
class ProjectFiles {
 public:
  ProjectFiles(const std::string& folder, Diagnostics& diagnostics);

  [[nodiscard]] std::filesystem::path PathOf(std::string_view name) const { return folder_ / name; }
  [[nodiscard]] bool HasFolder(std::string_view name) const;
  /// `stem`.yml, or else `stem`.yaml.
  [[nodiscard]] std::optional<std::filesystem::path> FindYaml(const std::string& stem) const;
  /// The files directly in a folder, by name. None if there is no such folder.
  std::vector<std::filesystem::path> List(std::string_view folder,
                                          const std::vector<std::string_view>& extensions);

  /// These two give nothing after an error.
  std::optional<std::string> ReadText(const std::filesystem::path& path);
  /// The file's root object, which has no members if the file is empty.
  std::optional<Node> ReadYaml(const std::filesystem::path& path);

  void AddError(const Location& location, std::string message, std::string hint = {},
                std::string_view code = kParseError);
  void AddNotice(const Location& location, std::string message, std::string hint = {});
  [[nodiscard]] bool has_errors() const { return error_count_ > 0; }

  /// Keeps that line from being shown under a message, if it holds a runtime setting.
  void GuardLine(const Location& location);

 private:
  void FindPrivateLines(const Node& node, bool is_private,
                        const std::vector<std::string_view>& lines);

  std::filesystem::path folder_;
  Diagnostics& diagnostics_;
  int error_count_ = 0;
  /// By file and line number.
  std::map<std::pair<std::string, int>, std::string> private_lines_;
};

}  // namespace weir::streamt
