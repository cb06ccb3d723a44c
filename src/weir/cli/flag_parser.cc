#include "weir/cli/flag_parser.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/cli/flags.h"

namespace weir::cli {
namespace {

/// CLI11 splits the arguments and writes the help. Each flag reads its own value.
class FlagParser {
 public:
  explicit FlagParser(const Command& command)
      : app_(std::string(command.summary), fmt::format("weir {}", command.name)) {
    invocation_.command = &command;
    app_.allow_extras();
    app_.option_defaults()->take_last();
    app_.usage(fmt::format("Usage: {} {} [FLAGS]", app_.get_name(), command.operands.usage));
    for (const Flag& flag : FlagsOf(invocation_)) {
      CLI::Option* const option = Declare(flag)->required(flag.required);
      if (flag.shared) option->group("SHARED OPTIONS, which beat the file");
      if (flag.hidden) option->group("");
    }
  }

  Result<Request> Parse(std::span<const std::string> arguments) {
    try {
      app_.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::CallForHelp&) {
      const std::string text =
          fmt::format("{}\n\nExample:\n  {}\n", Trim(app_.help()), invocation_.command->example);
      return Answer{.topic = "help", .value = text, .text = text};
    } catch (const CLI::ParseError& error) {
      WEIR_TRY(TakeFiles());
      return WrongUsage(Printable(error.what()));
    }
    WEIR_TRY(TakeFiles());
    WEIR_TRY(values_read_);
    WEIR_TRY(CountFiles());
    WEIR_TRY(CheckEngine());
    if (invocation_.unhealthy_after && !invocation_.listen) {
      return WrongUsage("--unhealthy-after is for /healthz, which is served only with --listen");
    }
    return invocation_;
  }

 private:
  [[nodiscard]] Status CountFiles() const {
    const Operands& operands = invocation_.command->operands;
    const std::vector<std::string>& files = invocation_.files;
    if (files.size() < operands.fewest) {
      return WrongUsage(operands.fewest == 1 ? fmt::format("{} is missing", operands.name)
                                             : "OLD and NEW are both needed");
    }
    if (files.size() <= operands.most) return {};
    const bool takes_one = operands.most == 1;
    return WrongUsage(fmt::format("`{}` takes {}, but '{}' is a {}", app_.get_name(),
                                  takes_one ? fmt::format("one {}", operands.name) : "two files",
                                  Printable(files[operands.most]), takes_one ? "second" : "third"));
  }

  [[nodiscard]] bool IsGiven(const std::string& flag) const {
    const CLI::Option* option = app_.get_option_no_throw(flag);
    return option != nullptr && option->count() > 0;
  }

  /// Refuses each flag that the chosen engine would ignore.
  [[nodiscard]] Status CheckEngine() const {
    const auto action = invocation_.command->action;
    if (!invocation_.flink.chosen) {
      for (const std::string flag : {"--gateway", "--from-savepoint", "--detach"}) {
        if (action == Run && IsGiven(flag)) return WrongUsage(flag + " needs --engine flink");
      }
      return {};
    }
    if (!KnowsEngines(*invocation_.command)) {
      return Fail(ErrorKind::kUsage, "not-supported",
                  fmt::format("`--engine flink` is not supported by `{}`", app_.get_name()),
                  "remove the flag: the command does the same whichever engine writes the table");
    }
    for (const std::string flag : {"--input", "--warehouse", "--dead-letter", "--state",
                                   "--threads", "--memory-limit", "--listen", "--schema-only"}) {
      if (IsGiven(flag)) return WrongUsage(flag + " does not go with --engine flink");
    }
    if (action == Run && !invocation_.flink.gateway) {
      return WrongUsage("--engine flink needs --gateway URL",
                        "give the address of a SQL Gateway, or deploy with `weir apply`");
    }
    return {};
  }

  [[nodiscard]] std::unexpected<Error> WrongUsage(std::string message,
                                                  std::string hint = {}) const {
    if (hint.empty()) hint = fmt::format("see `{} --help`", app_.get_name());
    return Fail(ErrorKind::kUsage, "usage", std::move(message), std::move(hint));
  }

  /// From what CLI11 left over. As its positional option, a name such as `[a,b]` would be split.
  Status TakeFiles() {
    bool flags_ended = false;
    for (const std::string& argument : app_.remaining()) {
      if (flags_ended || argument == "-" || !argument.starts_with('-')) {
        invocation_.files.push_back(argument);
      } else if (argument == "--") {
        flags_ended = true;
      } else {
        return UnknownFlag(argument.substr(0, argument.find('=')));
      }
    }
    return {};
  }

  [[nodiscard]] std::unexpected<Error> UnknownFlag(const std::string& flag) const {
    std::vector<std::string> names;
    for (const CLI::Option* option : app_.get_options()) names.push_back(option->get_name());
    return WrongUsage(fmt::format("`{}` has no flag '{}'", app_.get_name(), Printable(flag)),
                      DidYouMean(flag, names));
  }

  CLI::Option* Declare(const Flag& flag) {
    if (const auto* const is_set = std::get_if<bool*>(&flag.target)) {
      return app_.add_flag(flag.names, **is_set, flag.help);
    }
    if (const auto* const values = std::get_if<std::vector<std::string>*>(&flag.target)) {
      CLI::Option* const option = app_.add_option(flag.names, **values, flag.help);
      return option->type_name(flag.value)->allow_extra_args(false)->take_all();
    }
    const auto take = [this, flag](const std::string& text) {
      if (std::get<Flag::Store>(flag.target)(text)) return;
      values_read_ = WrongUsage(fmt::format("{} cannot be '{}'", flag.names, Printable(text)),
                                fmt::format("give {}", flag.expected));
    };
    return app_.add_option_function<std::string>(flag.names, take, flag.help)
        ->type_name(flag.value);
  }

  CLI::App app_;
  Invocation invocation_;
  Status values_read_;
};

}  // namespace

Result<Request> ParseFlags(const Command& command, std::span<const std::string> arguments) {
  return FlagParser(command).Parse(arguments);
}

}  // namespace weir::cli
