#include "weir/cli/presentation/diagnostics.h"

#include <fmt/color.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <system_error>
#include <tuple>
#include <utility>

#include "weir/base/inert.h"
#include "weir/base/secrets.h"
#include "weir/cli/commands.h"
#include "weir/cli/presentation/excerpt.h"
#include "weir/cli/presentation/shell_word.h"
#include "weir/document/assignment.h"
#include "weir/document/text_file.h"

namespace weir::cli {
namespace {

std::optional<Excerpt> ReadExcerpt(const Location& location) {
  // A pipe has been read already, and opening it again could wait for ever.
  std::error_code ignored;
  if (location.line == 0 || !std::filesystem::is_regular_file(location.file, ignored)) {
    return std::nullopt;
  }
  // A large file may have hundreds of findings, which come one after another.
  thread_local std::pair<std::string, std::string> last_read;
  auto& [file, text] = last_read;
  if (file != location.file) last_read = {location.file, ReadTextFile(location.file).value_or("")};
  return CutExcerpt(text, location.line, location.column);
}

std::string Safe(std::string_view text) { return LogText(MaskSecrets(text)); }

/// Percent-encodes what would end a part of a workflow command.
std::string EscapeForGitHub(std::string_view text, std::string_view separators = {}) {
  std::string escaped;
  for (const char c : text) {
    const bool is_special = c == '%' || c == '\r' || c == '\n' || separators.contains(c);
    escaped += is_special ? fmt::format("%{:02X}", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

}  // namespace

std::string FormatDiagnostic(const Diagnostic& diagnostic, bool colour) {
  const bool is_error = diagnostic.severity == Severity::kError;
  const auto highlight = [&](std::string_view text) {
    const fmt::text_style style =
        fmt::emphasis::bold | fg(is_error ? fmt::terminal_color::red : fmt::terminal_color::yellow);
    return fmt::format(colour ? style : fmt::text_style(), "{}", text);
  };
  const std::string place = ToString(diagnostic.location);
  std::string text =
      fmt::format("{}: {}: {}\n", place.empty() ? "weir" : LogPath(MaskSecrets(place)),
                  highlight(fmt::format("{}[{}]", is_error ? "error" : "warning", diagnostic.code)),
                  Safe(diagnostic.message));
  if (const std::optional<Excerpt> excerpt = ReadExcerpt(diagnostic.location)) {
    const std::string number = fmt::format("{:>5}", diagnostic.location.line);
    text += fmt::format("{} | {}\n{:{}} | {:{}}{}\n", number, excerpt->text, "", number.size(), "",
                        excerpt->caret_indent, highlight("^"));
  }
  if (!diagnostic.hint.empty()) text += fmt::format("  hint: {}\n", Safe(diagnostic.hint));
  return text;
}

std::string FormatAnnotation(const Diagnostic& diagnostic, const std::string& file) {
  Location place = diagnostic.location;
  std::string message = Safe(diagnostic.message);
  if (IsInAssignment(place)) message.insert(0, Safe(place.file) + ": ");
  if (IsInAssignment(place) || place.file.empty()) place = Location{.file = file};
  if (!diagnostic.hint.empty()) message += "\nhint: " + Safe(diagnostic.hint);

  const std::string path = std::filesystem::path(place.file).lexically_normal();
  std::string properties = "file=" + EscapeForGitHub(MaskSecrets(path), ":,");
  if (place.line > 0) properties += fmt::format(",line={}", place.line);
  if (place.column > 0) properties += fmt::format(",col={}", place.column);
  return fmt::format("::{} {},title={}::{}\n",
                     diagnostic.severity == Severity::kError ? "error" : "warning", properties,
                     diagnostic.code, EscapeForGitHub(message));
}

std::vector<Diagnostic> InOrderOfPlace(std::vector<Diagnostic> diagnostics) {
  std::ranges::stable_sort(diagnostics, {}, [](const Diagnostic& diagnostic) {
    const Location& place = diagnostic.location;
    return std::tie(place.file, place.line, place.column);
  });
  return diagnostics;
}

Json ToJson(const Diagnostic& diagnostic) {
  Json::Members members = {{"code", diagnostic.code},
                           {"message", diagnostic.message},
                           {"location", Json::StringOrNull(ToString(diagnostic.location))}};
  if (!diagnostic.hint.empty()) members.emplace_back("hint", diagnostic.hint);
  if (const auto& violation = diagnostic.violation) {
    members.emplace_back("pointer", violation->pointer);
    members.emplace_back("keyword", violation->keyword);
    if (!violation->detail.empty()) members.emplace_back("detail", violation->detail);
  }
  return Json::Object(members);
}

std::string WithFileName(std::string hint, std::string_view file) {
  for (const Command& command : kCommands) {
    const std::string general = fmt::format("`weir {} FILE", command.name);
    const std::string exact =
        fmt::format("`weir {} {}", command.name, ShownCommand(ShellPath(file)));
    for (auto at = hint.find(general); at != std::string::npos;
         at = hint.find(general, at + exact.size())) {
      hint.replace(at, general.size(), exact);
    }
  }
  return hint;
}

}  // namespace weir::cli
