#include "weir/cli/report.h"

#include <tuple>

#include "weir/base/inert.h"
#include "weir/base/secrets.h"
#include "weir/cli/presentation/diagnostics.h"

namespace weir::cli {
namespace {

int ExitStatus(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::kInvalid: return 1;
    case ErrorKind::kUsage: return 2;
    case ErrorKind::kExternal:
    case ErrorKind::kUnavailable:
    case ErrorKind::kFenced: return 3;
  }
  std::unreachable();
}

}  // namespace

void Report::Print(std::string_view text) {
  if (!wants_json_) output_.Write(Inert(MaskSecrets(text)));
}

void Report::Note(std::string_view line, const Json::Members& details) {
  if (!wants_json_) OrderedConsole().Note(line, details);
}

void Report::Add(const Diagnostics& diagnostics) {
  for (const Diagnostic& diagnostic : InOrderOfPlace(diagnostics.all())) Add(diagnostic);
}

void Report::Add(Diagnostic diagnostic) { Tell(std::move(diagnostic), ErrorKind::kInvalid); }

void Report::Warn(Diagnostic diagnostic) {
  diagnostic.severity = Severity::kWarning;
  Add(std::move(diagnostic));
}

void Report::Fail(const Error& error) { Tell(error, error.kind); }

void Report::Tell(Diagnostic diagnostic, ErrorKind kind) {
  if (!file_.empty()) diagnostic.hint = WithFileName(std::move(diagnostic.hint), file_);
  const bool is_error = diagnostic.severity == Severity::kError;
  if (is_error && exit_status_ == 0) exit_status_ = ExitStatus(kind);
  if (wants_json_) {
    (is_error ? errors_ : warnings_).push_back(ToJson(diagnostic));
  } else {
    OrderedConsole().Tell(diagnostic);
  }
}

Console& Report::OrderedConsole() {
  // Keeps the order where both streams go to one place. Finish() meets a failure again.
  std::ignore = output_.Flush();
  return console_;
}

int Report::Finish() {
  if (wants_json_) {
    const Json envelope = Json::Object({{"status", exit_status_ == 0 ? "ok" : "error"},
                                        {"command", Json::StringOrNull(command_)},
                                        {"data", data_},
                                        {"errors", Json::Array(errors_)},
                                        {"warnings", Json::Array(warnings_)}});
    output_.WriteDocument(envelope.text() + "\n");
  }
  if (const Status flushed = output_.Flush(); !flushed) {
    // The envelope cannot carry the news of its own loss.
    wants_json_ = false;
    Fail(flushed.error());
  }
  return exit_status_;
}

}  // namespace weir::cli
