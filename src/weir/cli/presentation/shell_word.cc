#include "weir/cli/presentation/shell_word.h"

#include "weir/base/inert.h"
#include "weir/base/text.h"
#include "weir/document/regex.h"

namespace weir::cli {

std::string ShellWord(std::string_view text) {
  static const Regex plain(R"(\A[\w./+:@,=-]+\z)");
  if (plain.Matches(text)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + "'";
}

std::string ShellPath(std::string_view path) {
  return ShellWord((path.starts_with('-') && path != "-" ? "./" : "") + std::string(path));
}

std::string ShownCommand(std::string_view command) {
  if (LogText(command) == command) return std::string(command);
  // Each such byte is within plain quotes, where a shell would not read an escape back.
  std::string shown;
  bool in_escapes = false;
  for (const char c : command) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '[';
    if (is_plain == in_escapes) shown += is_plain ? "''" : "'$'";
    in_escapes = !is_plain;
    shown += is_plain ? std::string(1, c) : "\\x" + ToHex({&c, 1});
  }
  return shown;
}

}  // namespace weir::cli
