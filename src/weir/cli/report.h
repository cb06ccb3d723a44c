#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/base/result.h"
#include "weir/cli/json.h"
#include "weir/cli/presentation/console.h"
#include "weir/cli/presentation/standard_output.h"

namespace weir::cli {

/// A command's outcome: printed as it comes for people, or at the end as one envelope. A command
/// gives both forms, and the one that was not asked for is dropped.
class Report {
 public:
  Report(std::string command, bool wants_json, bool logs_json = false)
      : command_(std::move(command)), wants_json_(wants_json), console_(logs_json) {}

  /// A result for people, on standard output. The caller escapes the line feeds in a user's text.
  void Print(std::string_view text);
  /// A remark for people, on standard error. A JSON log has the details too.
  void Note(std::string_view line, const Json::Members& details = {});
  /// The result for scripts.
  void SetData(Json data) { data_ = std::move(data); }

  /// The file that takes the place of FILE in the commands that hints give.
  void SetFile(std::string file) { file_ = std::move(file); }

  /// An error among them makes the command fail as for a wrong file.
  void Add(const Diagnostics& diagnostics);
  void Add(Diagnostic diagnostic);
  /// Whatever its own severity.
  void Warn(Diagnostic diagnostic);
  void Fail(const Error& error);

  /// Returns the exit status, which is that of the first failure.
  int Finish();

  [[nodiscard]] bool wants_json() const { return wants_json_; }
  Console& console() { return console_; }
  StandardOutput& output() { return output_; }

 private:
  void Tell(Diagnostic diagnostic, ErrorKind kind);
  /// The console, once standard output is flushed.
  Console& OrderedConsole();

  std::string command_;
  std::string file_;
  bool wants_json_;
  Console console_;
  StandardOutput output_;
  Json data_ = Json::Object({});
  std::vector<Json> errors_;
  std::vector<Json> warnings_;
  int exit_status_ = 0;
};

}  // namespace weir::cli
