#include "weir/cli/flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/base/host_port.h"
#include "weir/base/text.h"
#include "weir/base/units.h"

namespace weir::cli {
namespace {

constexpr std::int64_t kMaxThreads = 1024;
constexpr std::string_view kStarts =
    "earliest, latest, group, a timestamp such as 2026-03-01T12:00:00Z, or offsets such as "
    "0:120,1:98";

std::optional<std::string> ReadText(const std::string& text) {
  if (text.empty()) return std::nullopt;
  return text;
}

std::optional<Start> ReadStart(const std::string& text) {
  Result<Start> start = ParseStart(text);
  if (!start) return std::nullopt;
  return *std::move(start);
}

/// `HOST:PORT`, `:PORT` or `PORT`, where the port may be 0.
std::optional<HostPort> ReadListenAddress(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  const bool has_colon = colon != std::string::npos;
  const std::int64_t port = ParseInt64(has_colon ? text.substr(colon + 1) : text).value_or(-1);
  const std::string host = has_colon && colon > 0 ? text.substr(0, colon) : "127.0.0.1";
  const auto hosts = ParseHostPorts(host + ":1");
  if (port < 0 || port > UINT16_MAX || !hosts || host.contains(',')) return std::nullopt;
  return HostPort{.host = hosts->front().host, .port = static_cast<int>(port)};
}

template <typename Number, Number kLargest = std::numeric_limits<Number>::max()>
std::optional<Number> ReadCount(const std::string& text) {
  const std::int64_t number = ParseInt64(text).value_or(0);
  if (number < 1 || number > kLargest) return std::nullopt;
  return static_cast<Number>(number);
}

/// The flags of one command. CLI11 splits the arguments and writes the help; values are read here.
class FlagParser {
 public:
  explicit FlagParser(const Command& command)
      : app_(std::string(command.summary), fmt::format("weir {}", command.name)) {
    invocation_.command = &command;
    app_.allow_extras();
    app_.option_defaults()->take_last();
    app_.usage(fmt::format("Usage: {} {} [FLAGS]", app_.get_name(), command.operands.usage));
    if (command.action == Init) AddInitFlags();
    if (command.action == Validate) AddValidateFlags();
    if (command.action == ExportOdcs) AddOdcsFlags();
    if (command.action == Sample) AddRowFlags("Read this many records (20)");
    if (command.action == Show) AddRowFlags("Print this many rows (table: 20; otherwise all)");
    if (command.action == Explain || command.action == Run || command.action == ShowStatus) {
      AddExposeFlag();
    }
    if (command.action == Run || command.action == Replay) AddMonitoringFlags();
    if (command.action == Maintain) AddMaintainFlags();
    if (command.action == Reset) AddResetFlags();
    if (command.action == Replay) AddReplayFlags();
    AddFlinkFlags();
    if (command.action == GenerateFlink || command.action == Apply) {
      AddFileFlags();
      AddStartFlag();
    } else if (command.action == Diff || command.action == ExportOdcs) {
      AddFileFlags();
    } else if (command.action != Init) {
      app_.option_defaults()->group("SHARED OPTIONS, which beat the file");
      AddFileFlags();
      AddRunFlags();
    }
    AddChoice("--output", {"text", "json"}, "With json, print one envelope for scripts");
    AddChoice("--log-format", {"text", "json"}, "With json, standard error has an object a line");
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
      return WrongUsage(operands.fewest == 1 ? "FILE is missing" : "OLD and NEW are both needed");
    }
    if (files.size() <= operands.most) return {};
    const bool takes_one = operands.most == 1;
    return WrongUsage(fmt::format("`{}` takes {}, but '{}' is a {}", app_.get_name(),
                                  takes_one ? "one FILE" : "two files",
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
    if (!KnowsEngines()) {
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

  [[nodiscard]] bool KnowsEngines() const {
    const auto action = invocation_.command->action;
    return action == Run || action == Validate || action == ShowStatus;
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

  /// `store` returns false for a value that is not what `expected` describes.
  CLI::Option* AddValue(const std::string& flag, const std::string& kind, const std::string& help,
                        std::string_view expected, std::function<bool(const std::string&)> store) {
    const auto take = [this, flag, expected = std::string(expected),
                       store = std::move(store)](const std::string& text) {
      if (store(text)) return;
      values_read_ = WrongUsage(fmt::format("{} cannot be '{}'", flag, Printable(text)),
                                fmt::format("give {}", expected));
    };
    return app_.add_option_function<std::string>(flag, take, help)->type_name(kind);
  }

  /// `read` gives an optional value.
  template <typename Target, typename Read>
  CLI::Option* Add(const std::string& flag, const std::string& kind, const std::string& help,
                   std::string_view expected, Target& target, Read read) {
    return AddValue(flag, kind, help, expected, [&target, read](const std::string& text) {
      const auto value = read(text);
      if (value) target = *value;
      return value.has_value();
    });
  }

  /// `choose` gets the index of the word that was given.
  CLI::Option* AddChoice(const std::string& flag, const std::vector<std::string>& words,
                         const std::string& help, const std::function<void(int)>& choose = {}) {
    return AddValue(flag, fmt::to_string(fmt::join(words, "|")), help,
                    fmt::to_string(fmt::join(words, " or ")), [=](const std::string& text) {
                      const auto found = std::ranges::find(words, text);
                      if (found == words.end()) return false;
                      if (choose) choose(static_cast<int>(found - words.begin()));
                      return true;
                    });
  }

  /// A flag that may be repeated.
  void AddList(const std::string& flag, const std::string& kind, const std::string& help,
               std::vector<std::string>& values) {
    app_.add_option(flag, values, help)->type_name(kind)->allow_extra_args(false)->take_all();
  }

  void AddExposeFlag() {
    Add("--expose", "ID", "Pick one of several outputs, or a pipeline by its id", "an id",
        invocation_.expose, ReadText);
  }

  void AddRowFlags(const std::string& limit_help) {
    Add("--limit", "N", limit_help, "a whole number from 1", invocation_.limit,
        ReadCount<std::int64_t>);
    AddChoice("--format", {"table", "jsonl", "csv"}, "How to print rows (table)",
              [this](int index) { invocation_.format = static_cast<RowFormat>(index); });
    AddExposeFlag();
  }

  void AddMonitoringFlags() {
    Add("--listen", "[HOST:]PORT", "Serve /metrics and /healthz; the host defaults to 127.0.0.1",
        "a port such as 9464, or an address such as 0.0.0.0:9464", invocation_.listen,
        ReadListenAddress);
    Add("--unhealthy-after", "DURATION",
        "/healthz fails once work has waited this long (3 commit intervals, at least 1m)",
        "a duration such as 90s or 5m", invocation_.unhealthy_after, ParseDuration);
  }

  void AddReplayFlags() {
    Add("--from", "TARGET", "Where the letters are, if not in the file's dead_letter",
        "a folder, kafka:TOPIC or iceberg:DB.TABLE", invocation_.overrides.dead_letter, ReadText);
    app_.add_flag("--force", invocation_.force, "Replay into a keyed target too");
    AddExposeFlag();
  }

  void AddResetFlags() {
    Add("--to", "START", "Where the next run begins; see --start", kStarts, invocation_.reset_to,
        ReadStart)
        ->required();
    app_.add_flag("--dry-run", invocation_.dry_run, "Only say what would happen");
    app_.add_flag("-y,--yes", invocation_.yes, "Do not ask first");
    AddExposeFlag();
  }

  void AddMaintainFlags() {
    app_.add_flag("--dry-run", invocation_.dry_run, "Only say what would happen");
    app_.add_flag("--remove-orphans", invocation_.removes_orphans,
                  "Also remove the old files that no snapshot names");
    Add("--older-than", "DURATION", "The least age of an orphan that is removed (3d)",
        "a duration such as 36h or 7d", invocation_.orphan_age, ParseDuration);
    app_.add_flag("--force", invocation_.force, "Allow an age that is unsafe while anyone writes");
    AddExposeFlag();
  }

  void AddValidateFlags() {
    app_.add_flag("--schema-only", invocation_.schema_only,
                  "Give only the verdict of FLUID's JSON Schema");
    AddChoice("--format", {"text", "github"}, "With github, print annotations for a pull request",
              [this](int index) { invocation_.annotates = index == 1; });
  }

  void AddInitFlags() {
    InitFlags& init = invocation_.init;
    Add("--topic", "TOPIC", "Sample this Kafka topic, or name the one that SAMPLE describes",
        "a topic", init.topic, ReadText);
    Add("--brokers", "HOST:PORT,...", "The servers of Kafka or Fluss", "addresses", init.brokers,
        ReadText);
    Add("--subject", "SUBJECT", "Take the newest schema of this subject", "a subject", init.subject,
        ReadText);
    Add("--registry", "URL", "The schema registry", "a URL", init.registry, ReadText);
    Add("--fluss", "DB.TABLE", "Take the columns of this Fluss table", "DB.TABLE", init.fluss,
        ReadText);
    Add("--message", "NAME", "The Protobuf message, where there are several", "a name",
        init.message, ReadText);
    Add("--explode", "PATH", "Make a row of each element of this array", "a path", init.explode,
        ReadText);
    AddList("--property", "NAME=VALUE",
            "A setting of the client of Kafka or Fluss, or registry.NAME", init.properties);
    Add("--limit", "N", "Sample this many records (a file: all; a topic: 10000)",
        "a whole number from 1", invocation_.limit, ReadCount<std::int64_t>);
    Add("--out", "FILE", "Write here, and not to standard output", "a file", init.out, ReadText);
    app_.add_flag("--force", invocation_.force, "Replace the file that --out names");
  }

  void AddOdcsFlags() {
    OdcsFlags& odcs = invocation_.odcs;
    const auto as_typed = [](const std::string& text) { return std::optional(text); };
    Add("--contract-id", "ID", "The contract's id; required", "", odcs.contract_id, as_typed);
    Add("--status", "STATUS", "Its status, such as active; required", "", odcs.status, as_typed);
    Add("--contract-version", "VERSION", "Its version, if not that of the project or file", "",
        odcs.contract_version, as_typed);
    AddChoice("--format", {"yaml", "json"}, "How to write the document (yaml)",
              [&odcs](int index) { odcs.as_json = index == 1; });
    Add("--output-file", "FILE", "Replace this file, and print no document", "", odcs.output_file,
        as_typed);
    Add("-p,--project-dir", "DIR", "The streamt project, where there is no FILE (.)", "a folder",
        odcs.project_folder, ReadText);
    Add("-e,--env", "NAME", "The project's environment (STREAMT_ENV)", "a name", odcs.environment,
        ReadText);
  }

  void AddFlinkFlags() {
    const auto action = invocation_.command->action;
    FlinkFlags& flink = invocation_.flink;
    if (action == GenerateFlink) {
      Add("--out", "DIR", "The folder to write to", "a folder", flink.out_folder, ReadText)
          ->required();
    }
    if (action == Apply) {
      app_.add_flag("--dry-run", invocation_.dry_run, "Make every check, and change nothing");
    }
    if (action == Run || action == ShowStatus) {
      Add("--gateway", "URL", "Flink's SQL Gateway", "a URL", flink.gateway, ReadText);
    }
    if (action == Run || action == Apply) {
      Add("--from-savepoint", "PATH", "Start the Flink job from this savepoint or checkpoint",
          "a path", flink.savepoint, ReadText);
    }
    if (action == Run) app_.add_flag("--detach", flink.detach, "Leave the Flink job running");
  }

  void AddStartFlag() {
    Add("--start", "START",
        "Where to begin if nothing is stored: earliest, latest, group, a timestamp or P:OFFSET,...",
        kStarts, invocation_.overrides.start, ReadStart);
  }

  /// Those that change how a file is read.
  void AddFileFlags() {
    Overrides& overrides = invocation_.overrides;
    Add("--build", "ID", "Pick one of several builds", "a build's id", overrides.build, ReadText);
    AddList("--set", "PATH=VALUE", "Override a setting, by its path in the file",
            overrides.assignments);
    AddList("-i,--variable", "NAME=VALUE,...", "Give a SeaTunnel job its variables",
            overrides.variables);
  }

  void AddRunFlags() {
    Overrides& overrides = invocation_.overrides;
    Add("--input", "PATH", "Read JSON lines from a file, folder, glob or - instead of the source",
        "a file, folder, glob or -", overrides.input, ReadText);
    Add("--warehouse", "DIR", "Use a local Iceberg warehouse instead of the catalog", "a folder",
        overrides.warehouse, ReadText);
    AddStartFlag();
    AddChoice("--bad-data", {"fail", "drop"}, "What a bad record does (fail)",
              [&overrides](int index) { overrides.bad_data = static_cast<BadData>(index); });
    Add("--dead-letter", "TARGET",
        "Drop bad records, and keep them in a folder, kafka:TOPIC or iceberg:DB.TABLE",
        "a folder, kafka:TOPIC or iceberg:DB.TABLE", overrides.dead_letter, ReadText);
    Add("--state", "DIR", "Where a console or Fluss sink keeps its positions (.weir/<job>)",
        "a folder", overrides.state_folder, ReadText);
    Add("--threads", "N", "Workers for each pipeline",
        fmt::format("a whole number from 1 to {}", kMaxThreads), overrides.threads,
        ReadCount<int, kMaxThreads>);
    Add("--memory-limit", "SIZE", "Memory for the buffers of all pipelines",
        "a size such as 512MiB", overrides.memory_limit, ParseSize);
    Add("--commit-interval", "DURATION", "Time between commits (10s)",
        "a duration such as 500ms, 10s or 2m", overrides.commit_interval, ParseDuration);
    app_.add_flag("--until-end", invocation_.until_end,
                  "Stop at the end offsets seen at the start");
    CLI::Option* engine = AddChoice("--engine", {"native", "flink"}, "What runs the job (native)",
                                    [this](int index) { invocation_.flink.chosen = index == 1; });
    if (!KnowsEngines()) engine->group("");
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
