#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/text.h"
#include "weir/cli/commands.h"
#include "weir/cli/flags.h"
#include "weir/cli/presentation/shell_word.h"

namespace weir::cli {
namespace {

enum class Takes : std::uint8_t { kNothing, kAnything, kFile, kFolder, kChoice };

/// What a shell can offer for a flag's value, or for a command's operands.
struct Offer {
  Takes takes = Takes::kNothing;
  /// With spaces between them.
  std::string choices;
};

struct Completion {
  std::vector<std::string> names;
  std::string help;
  Offer offer;
};

/// `value` is as in the help.
Offer OfferFor(std::string_view value) {
  constexpr auto kFiles = std::to_array<std::string_view>(
      {"FILE", "FILE...", "[FILE]", "[SAMPLE]", "OLD NEW", "PATH", "TARGET"});
  if (value.empty()) return {};
  if (value == "DIR") return {.takes = Takes::kFolder};
  if (std::ranges::contains(kFiles, value)) return {.takes = Takes::kFile};
  if (!value.contains('|')) return {.takes = Takes::kAnything};
  return {.takes = Takes::kChoice, .choices = fmt::to_string(fmt::join(Split(value, '|'), " "))};
}

std::vector<Completion> FlagsToOffer(const Command& command) {
  Invocation unused{.command = &command};
  std::vector<Completion> completions = {{.names = {"--help"}, .help = "List the flags"}};
  for (const Flag& flag : FlagsOf(unused)) {
    if (flag.hidden) continue;
    const std::vector<std::string_view> names = Split(flag.names, ',');
    completions.push_back(
        {.names = {names.begin(), names.end()}, .help = flag.help, .offer = OfferFor(flag.value)});
  }
  return completions;
}

/// No two commands begin with the same word.
std::string_view FirstWord(const Command& command) { return Split(command.name, ' ').front(); }

std::string_view SecondWord(const Command& command) {
  return Trim(command.name.substr(FirstWord(command).size()));
}

std::string BashAction(const Offer& offer) {
  switch (offer.takes) {
    case Takes::kFile: return "compopt -o default";
    case Takes::kFolder: return "compopt -o dirnames";
    case Takes::kChoice: return fmt::format("words='{}'", offer.choices);
    default: return ":";
  }
}

std::string BashCase(const Command& command) {
  std::string text = fmt::format("    {})\n      case $previous in\n", FirstWord(command));
  if (!SecondWord(command).empty()) {
    text += fmt::format("        {}) words={} ;;\n", FirstWord(command), SecondWord(command));
  }
  std::vector<std::string> names;
  for (const Completion& flag : FlagsToOffer(command)) {
    names.push_back(flag.names.back());
    if (flag.offer.takes == Takes::kNothing) continue;
    text += fmt::format("        {}) {} ;;\n", fmt::join(flag.names, "|"), BashAction(flag.offer));
  }
  return text + fmt::format(
                    "        *) if [[ $current == -* ]]; then words='{}'; else {}; fi ;;\n"
                    "      esac ;;\n",
                    fmt::join(names, " "), BashAction(OfferFor(command.operands.usage)));
}

std::string BashScript() {
  std::vector<std::string_view> commands;
  std::string cases;
  for (const Command& command : kCommands) {
    commands.push_back(FirstWord(command));
    cases += BashCase(command);
  }
  return fmt::format(R"(_weir() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
  local word command= words=
  # Bash cuts --flag=value into three words.
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  [[ $current == = ]] && current=
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD - 1}}"; do
    case $word in {}) command=$word; break ;; esac
  done
  case $command in
{}    *)
      case $previous in
        --output|--log-format) words='text json' ;;
        *) words='{} --help --version --output --log-format' ;;
      esac ;;
  esac
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -F _weir weir
)",
                     fmt::join(commands, "|"), cases, fmt::join(commands, " "));
}

std::string ZshAction(const Offer& offer) {
  switch (offer.takes) {
    case Takes::kNothing: return "";
    case Takes::kFile: return ":file:_files";
    case Takes::kFolder: return ":folder:_files -/";
    case Takes::kChoice: return fmt::format(":choice:({})", offer.choices);
    default: return ":value: ";
  }
}

std::string ZshCase(const Command& command) {
  std::vector<std::string> specs;
  for (const Completion& flag : FlagsToOffer(command)) {
    for (const std::string& name : flag.names) {
      const bool joins = flag.offer.takes != Takes::kNothing && name.starts_with("--");
      specs.push_back(ShellWord(
          fmt::format("*{}{}[{}]{}", name, joins ? "=" : "", flag.help, ZshAction(flag.offer))));
    }
  }
  if (!SecondWord(command).empty()) {
    specs.push_back(fmt::format("'1:command:({})'", SecondWord(command)));
  }
  specs.push_back(ShellWord("*" + ZshAction(OfferFor(command.operands.usage))));
  return fmt::format("    {}) _arguments \\\n      {} ;;\n", FirstWord(command),
                     fmt::join(specs, " \\\n      "));
}

std::string ZshScript() {
  std::string commands;
  std::string cases;
  for (const Command& command : kCommands) {
    commands += fmt::format("    {}\n",
                            ShellWord(fmt::format("{}:{}", FirstWord(command), command.summary)));
    cases += ZshCase(command);
  }
  return fmt::format(R"(#compdef weir
_weir() {{
  local context state state_descr line
  local -A opt_args
  local -a weir_commands=(
{}  )
  _arguments --help --version '--output=:choice:(text json)' '--log-format=:choice:(text json)' \
    '1:command:{{_describe command weir_commands}}' '*::argument:->command' && return
  [[ $state == command ]] && case $words[1] in
{}  esac
}}
# It may be a file on fpath, or be sourced.
if [[ $funcstack[1] == _weir ]]; then _weir "$@"; else compdef _weir weir; fi
)",
                     commands, cases);
}

std::string FishAction(const Offer& offer) {
  switch (offer.takes) {
    case Takes::kFile: return "-F";
    case Takes::kFolder: return "-f -a '(__fish_complete_directories)'";
    case Takes::kChoice: return fmt::format("-f -a '{}'", offer.choices);
    default: return "-f";
  }
}

std::string FishScript() {
  std::vector<std::string_view> commands;
  std::string lines;
  for (const Command& command : kCommands) {
    commands.push_back(FirstWord(command));
    lines += fmt::format("complete -c weir -n __weir_needs_command -a {} -d {}\n",
                         FirstWord(command), ShellWord(command.summary));
    const std::string begin =
        fmt::format("complete -c weir -n '__fish_seen_subcommand_from {}'", FirstWord(command));
    std::string operands = begin;
    if (const std::string_view second = SecondWord(command); !second.empty()) {
      lines += fmt::format("{0} -n 'not __fish_seen_subcommand_from {1}' -a {1}\n", begin, second);
      operands += fmt::format(" -n '__fish_seen_subcommand_from {}'", second);
    }
    lines += fmt::format("{} {}\n", operands, FishAction(OfferFor(command.operands.usage)));
    for (const Completion& flag : FlagsToOffer(command)) {
      lines += fmt::format("{} -l {}", begin, flag.names.back().substr(2));
      if (flag.names.size() > 1) lines += " -s " + flag.names.front().substr(1);
      if (flag.offer.takes != Takes::kNothing) lines += " -r " + FishAction(flag.offer);
      lines += fmt::format(" -d {}\n", ShellWord(flag.help));
    }
  }
  return fmt::format(R"(function __weir_needs_command
    not __fish_seen_subcommand_from {}
end
complete -c weir -f
complete -c weir -n __weir_needs_command -l help
complete -c weir -n __weir_needs_command -l version
complete -c weir -n __weir_needs_command -l output -l log-format -x -a 'text json'
{})",
                     fmt::join(commands, " "), lines);
}

Result<std::string> ScriptFor(const std::string& shell) {
  if (shell == "bash") return BashScript();
  if (shell == "zsh") return ZshScript();
  if (shell == "fish") return FishScript();
  return Fail(ErrorKind::kUsage, "usage",
              fmt::format("there are no completions for '{}'", Printable(shell)),
              "give bash, zsh or fish");
}

}  // namespace

Status PrintCompletions(const Invocation& invocation, Report& report) {
  WEIR_ASSIGN(const std::string script, ScriptFor(invocation.files.front()));
  report.Print(script);
  report.SetData(Json::Object({{"script", script}}));
  return {};
}

}  // namespace weir::cli
