#include "weir/cli/shell_word.h"

#include "weir/document/regex.h"

namespace weir::cli {

std::string ShellWord(std::string_view text) {
  static const Regex plain(R"(\A[\w./+:@,=-]+\z)");
  if (plain.Matches(text)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + "'";
}

}  // namespace weir::cli
