#include "weir/cli/presentation/shell_word.h"

#include "weir/base/text.h"
#include "weir/cli/presentation/inert.h"
#include "weir/document/regex.h"

namespace weir::cli {
namespace {

/// Within plain quotes, a shell would not read an escape back.
std::string InDollarQuotes(std::string_view text) {
  std::string quoted = "$'";
  for (const char c : text) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '\'' && c != '\\' && c != '[';
    quoted += is_plain ? std::string(1, c) : "\\x" + ToHex({&c, 1});
  }
  return quoted + "'";
}

}  // namespace

std::string ShellWord(std::string_view text) {
  static const Regex plain(R"(\A[\w./+:@,=-]+\z)");
  if (LogText(text) != text) return InDollarQuotes(text);
  if (plain.Matches(text)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + "'";
}

std::string ShellPath(std::string_view path) {
  return ShellWord((path.starts_with('-') && path != "-" ? "./" : "") + std::string(path));
}

}  // namespace weir::cli
