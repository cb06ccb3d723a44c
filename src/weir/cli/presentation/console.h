#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

#include "weir/base/diagnostic.h"
#include "weir/base/log.h"
#include "weir/base/log_subject.h"
#include "weir/cli/json.h"

namespace weir::cli {

/// RFC 3339, in UTC, to the millisecond.
std::string FormatMoment(std::int64_t millis);

/// Standard error, with secrets masked. On a terminal, a live line stays below all that is printed.
/// With `logs_json` each message is an object on a line, which has its `details` too. Any thread
/// may use it.
class Console {
 public:
  explicit Console(bool logs_json = false);

  /// What messages are about where their thread has no subject of its own.
  void SetSubject(LogSubject subject);

  /// One line or several, without the last newline.
  void Note(std::string_view text, const Json::Members& details = {});
  void Tell(const Diagnostic& diagnostic);
  /// One line, after the time.
  void Log(LogLevel level, std::string_view message, const Json::Members& details = {});
  /// Only for a terminal. Empty removes the line.
  void SetLiveLine(std::string_view text);

  /// Whether someone is there to answer Confirm().
  static bool IsInteractive();
  /// Anything but a yes is a no.
  bool Confirm(std::string_view question);

  [[nodiscard]] bool is_terminal() const { return is_terminal_; }

 private:
  void Print(std::string_view text);
  void PrintObject(const char* level, const Json::Members& members);

  bool logs_json_;
  bool is_terminal_;
  bool has_colour_;
  std::mutex mutex_;
  std::string live_line_;
  LogSubject subject_;
};

}  // namespace weir::cli
