#include "weir/cli/presentation/console.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <tuple>
#include <utility>

#include "weir/base/datetime.h"
#include "weir/base/inert.h"
#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/cli/presentation/diagnostics.h"
#include "weir/cli/presentation/table.h"

namespace weir::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";
constexpr std::int64_t kMillisPerSecond = 1000;

std::string_view Environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return value == nullptr ? "" : value;
}

/// A failure has nowhere to be reported.
void Write(std::string_view text) {
  std::ignore = std::fwrite(text.data(), 1, text.size(), stderr);
}

/// A line that wrapped could not be erased.
std::string FitToTerminal(std::string_view text) {
  constexpr std::size_t kUsualColumns = 80;
  constexpr std::size_t kRoomForEllipsis = 4;
  winsize size{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > kRoomForEllipsis;
  const std::size_t columns = known ? size.ws_col : kUsualColumns;
  const std::string line = InertLine(text);
  std::size_t characters = columns - kRoomForEllipsis;
  // A character may take two cells.
  while (DisplayWidth(Printable(line, characters)) >= columns) --characters;
  return Printable(line, characters);
}

Json::Members WithMessage(std::string_view message, Json::Members details) {
  details.emplace(details.begin(), "message", std::string(message));
  return details;
}

}  // namespace

std::string FormatMoment(std::int64_t millis) {
  constexpr std::int32_t kNanosPerMilli = 1'000'000;
  const auto fraction = static_cast<std::int32_t>(FloorModulo(millis, kMillisPerSecond));
  const Instant instant{.seconds = FloorDivide(millis, kMillisPerSecond),
                        .nanos = fraction * kNanosPerMilli};
  return FormatTimestamp(instant, 3) + "Z";
}

Console::Console(bool logs_json)
    : logs_json_(logs_json),
      is_terminal_(!logs_json && isatty(STDERR_FILENO) != 0 && Environment("TERM") != "dumb"),
      has_colour_(is_terminal_ && Environment("NO_COLOR").empty()) {}

void Console::Print(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  Write(fmt::format("{}{}{}", live_line_.empty() ? "" : kEraseLine, MaskSecrets(text), live_line_));
}

void Console::PrintObject(const char* level, const Json::Members& members) {
  const std::scoped_lock lock(mutex_);
  Json::Members line = {{"time", Json::Raw('"' + FormatMoment(NowMillis()) + '"')},
                        {"level", Json::Raw(fmt::format("\"{}\"", level))}};
  line.insert(line.end(), members.begin(), members.end());
  const LogSubject& subject = log_subject.pipeline.empty() ? subject_ : log_subject;
  if (!subject.pipeline.empty()) {
    line.emplace_back("pipeline", subject.pipeline);
    line.emplace_back("output", subject.output);
  }
  // Json masks each string. Masking the whole line could break its syntax.
  Write(Inert(Json::Object(line).text()) + "\n");
}

void Console::SetSubject(LogSubject subject) {
  const std::scoped_lock lock(mutex_);
  subject_ = std::move(subject);
}

void Console::Note(std::string_view text, const Json::Members& details) {
  if (logs_json_) return PrintObject("info", WithMessage(text, details));
  Print(Inert(MaskSecrets(text)) + "\n");
}

void Console::Tell(const Diagnostic& diagnostic) {
  if (!logs_json_) return Print(FormatDiagnostic(diagnostic, has_colour_));
  Json::Members details = {{"code", diagnostic.code}};
  const std::string place = ToString(diagnostic.location);
  if (!place.empty()) details.emplace_back("location", place);
  if (!diagnostic.hint.empty()) details.emplace_back("hint", diagnostic.hint);
  PrintObject(diagnostic.severity == Severity::kError ? "error" : "warning",
              WithMessage(diagnostic.message, details));
}

void Console::Log(LogLevel level, std::string_view message, const Json::Members& details) {
  if (logs_json_) {
    return PrintObject(level == LogLevel::kWarning ? "warning" : "info",
                       WithMessage(message, details));
  }
  Print(fmt::format("{}Z {}{}\n", FormatTimestamp({.seconds = NowMillis() / kMillisPerSecond}, 0),
                    level == LogLevel::kWarning ? "warning: " : "", LogText(message)));
}

void Console::SetLiveLine(std::string_view text) {
  std::string line = FitToTerminal(MaskSecrets(text));
  const std::scoped_lock lock(mutex_);
  if (line == live_line_) return;
  live_line_ = std::move(line);
  Write(fmt::format("{}{}", kEraseLine, live_line_));
}

bool Console::IsInteractive() { return isatty(STDIN_FILENO) != 0 && isatty(STDERR_FILENO) != 0; }

bool Console::Confirm(std::string_view question) {
  const std::string prompt = fmt::format("{} [y/N] ", question);
  if (logs_json_) {
    Note(prompt);
  } else {
    Print(Inert(prompt));
  }
  std::string reply;
  std::getline(std::cin, reply);
  reply = Lowercase(Trim(reply));
  return reply == "y" || reply == "yes";
}

}  // namespace weir::cli
