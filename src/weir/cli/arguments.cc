#include "weir/cli/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/cli/commands.h"
#include "weir/cli/flag_parser.h"

namespace weir::cli {
namespace {

constexpr std::string_view kOutputFlag = "--output";
constexpr std::string_view kLogFlag = "--log-format";

std::string_view FlagName(std::string_view argument) {
  return argument.substr(0, argument.find('='));
}

/// What follows the flag at `index`, after `=` or as the next argument.
std::string_view FlagValue(std::span<const std::string> arguments, std::size_t index) {
  const std::string_view argument = arguments[index];
  if (argument.contains('=')) return argument.substr(argument.find('=') + 1);
  return index + 1 < arguments.size() ? std::string_view(arguments[index + 1]) : "";
}

/// Where the command is or should be: only `--output` and `--log-format` may precede it.
std::size_t CommandIndex(std::span<const std::string> arguments) {
  std::size_t index = 0;
  while (index < arguments.size() &&
         (FlagName(arguments[index]) == kOutputFlag || FlagName(arguments[index]) == kLogFlag)) {
    index += arguments[index].contains('=') ? 1 : 2;
  }
  return std::min(index, arguments.size());
}

/// The word at `index`, with the next if the two name a command together.
std::string CommandName(std::span<const std::string> arguments, std::size_t index) {
  if (index >= arguments.size()) return "";
  if (index + 1 < arguments.size()) {
    std::string both = fmt::format("{} {}", arguments[index], arguments[index + 1]);
    if (std::ranges::contains(kCommands, both, &Command::name)) return both;
  }
  return arguments[index];
}

void RegisterSecretAssignments(std::span<const std::string> arguments) {
  for (const std::string_view argument : arguments) {
    for (auto at = argument.find('='); at != std::string::npos; at = argument.find('=', at + 1)) {
      const std::string_view path = argument.substr(0, at);
      if (NamesSecret(path.substr(0, path.find_last_not_of("'\"] ") + 1))) {
        RegisterSecret(argument.substr(at + 1));
      }
    }
  }
}

Result<const Command*> FindCommand(const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : kCommands) {
    if (command.name == name) return &command;
    if (command.name.starts_with(name + " ")) {
      return Fail(ErrorKind::kUsage, "usage", fmt::format("`weir {}` needs a second word", name),
                  fmt::format("write `weir {}`", command.name));
    }
    names.emplace_back(command.name);
  }
  std::string hint = DidYouMean(name, names);
  if (hint.empty()) hint = "write `weir COMMAND FILE [FLAGS]`; `weir --help` lists the commands";
  return Fail(ErrorKind::kUsage, "usage",
              name.empty() ? "a command is missing"
                           : fmt::format("'{}' is not a command", Printable(FlagName(name))),
              hint);
}

Answer Overview() {
  std::string text =
      "weir lands streams in tables, as a data contract says.\n\n"
      "Usage: weir [--output text|json] COMMAND FILE [FLAGS]\n\nCommands:\n";
  for (const Command& command : kCommands) {
    text += fmt::format("  {:<16}{}\n", command.name, command.summary);
  }
  text +=
      "\n`weir COMMAND --help` lists a command's flags, and `weir --version` prints the version.\n"
      "Exit status: 0 success, 1 a wrong file or record, 2 wrong usage, 3 an outside failure.\n\n"
      "Example:\n  weir validate contract.yaml && weir run contract.yaml\n";
  return {.topic = "help", .value = text, .text = text};
}

}  // namespace

Opening ReadOpening(std::span<const std::string> arguments) {
  Opening opening;
  const std::size_t index = CommandIndex(arguments);
  if (index < arguments.size() && !arguments[index].starts_with('-')) {
    opening.command = CommandName(arguments, index);
  }
  for (std::size_t i = 0; i < arguments.size() && arguments[i] != "--"; ++i) {
    const bool says_json = FlagValue(arguments, i) == "json";
    if (FlagName(arguments[i]) == kOutputFlag) opening.wants_json = says_json;
    if (FlagName(arguments[i]) == kLogFlag) opening.logs_json = says_json;
  }
  return opening;
}

Result<Request> ParseArguments(std::span<const std::string> arguments) {
  RegisterSecretAssignments(arguments);
  const std::size_t index = CommandIndex(arguments);
  const std::string name = CommandName(arguments, index);
  if (name == "--help" || name == "-h" || name == "help") return Overview();
  if (name == "--version") {
    return Answer{.topic = "version", .value = WEIR_VERSION, .text = "weir " WEIR_VERSION "\n"};
  }
  WEIR_ASSIGN(const Command* command, FindCommand(name));
  std::vector<std::string> flags(arguments.begin(), arguments.end());
  const auto words = flags.begin() + static_cast<std::ptrdiff_t>(index);
  flags.erase(words, words + (name == arguments[index] ? 1 : 2));
  return ParseFlags(*command, flags);
}

}  // namespace weir::cli
