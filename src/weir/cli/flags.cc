#include "weir/cli/flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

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

class FlagList {
 public:
  explicit FlagList(Invocation& invocation) : invocation_(invocation) {
    const Command& command = *invocation.command;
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
    } else if (command.action != Init && command.action != PrintCompletions) {
      shared_ = true;
      AddFileFlags();
      AddRunFlags();
    }
    AddChoice("--output", {"text", "json"}, "With json, print one envelope for scripts");
    AddChoice("--log-format", {"text", "json"}, "With json, standard error has an object a line");
  }

  std::vector<Flag> Take() && { return std::move(flags_); }

 private:
  Flag& Append(Flag flag) {
    flag.shared = shared_;
    return flags_.emplace_back(std::move(flag));
  }

  /// `read` gives an optional value.
  template <typename Target, typename Read>
  Flag& Add(const std::string& names, const std::string& value, const std::string& help,
            std::string_view expected, Target& target, Read read) {
    const auto store = [&target, read](const std::string& text) {
      const auto given = read(text);
      if (given) target = *given;
      return given.has_value();
    };
    return Append({.names = names,
                   .value = value,
                   .help = help,
                   .expected = std::string(expected),
                   .target = store});
  }

  /// `choose` gets the index of the word that was given.
  Flag& AddChoice(const std::string& names, const std::vector<std::string>& words,
                  const std::string& help, const std::function<void(int)>& choose = {}) {
    const auto store = [=](const std::string& text) {
      const auto found = std::ranges::find(words, text);
      if (found == words.end()) return false;
      if (choose) choose(static_cast<int>(found - words.begin()));
      return true;
    };
    return Append({.names = names,
                   .value = fmt::to_string(fmt::join(words, "|")),
                   .help = help,
                   .expected = fmt::to_string(fmt::join(words, " or ")),
                   .target = store});
  }

  void AddSwitch(const std::string& names, bool& target, const std::string& help) {
    Append({.names = names, .help = help, .target = &target});
  }

  void AddList(const std::string& names, const std::string& value, const std::string& help,
               std::vector<std::string>& values) {
    Append({.names = names, .value = value, .help = help, .target = &values});
  }

  void AddExposeFlag() {
    Add("--expose", "ID", "Pick one of several outputs, or a pipeline by its id", "an id",
        invocation_.expose, ReadText);
  }

  void AddRowFlags(const std::string& limit_help) {
    Add("--limit", "N", limit_help, "a whole number from 1", invocation_.limit,
        ReadCount<std::int64_t>);
    AddChoice("--format", {"table", "jsonl", "csv", "spreadsheet"}, "How to print rows (table)",
              [&invocation = invocation_](int index) {
                invocation.format = static_cast<RowFormat>(index);
              });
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
    AddSwitch("--force", invocation_.force, "Replay into a keyed target too");
    AddExposeFlag();
  }

  void AddResetFlags() {
    Add("--to", "START", "Where the next run begins; see --start", kStarts, invocation_.reset_to,
        ReadStart)
        .required = true;
    AddSwitch("--dry-run", invocation_.dry_run, "Only say what would happen");
    AddSwitch("-y,--yes", invocation_.yes, "Do not ask first");
    AddExposeFlag();
  }

  void AddMaintainFlags() {
    AddSwitch("--dry-run", invocation_.dry_run, "Only say what would happen");
    AddSwitch("--remove-orphans", invocation_.removes_orphans,
              "Also remove the old files that no snapshot names");
    Add("--older-than", "DURATION", "The least age of an orphan that is removed (3d)",
        "a duration such as 36h or 7d", invocation_.orphan_age, ParseDuration);
    AddSwitch("--force", invocation_.force, "Allow an age that is unsafe while anyone writes");
    AddExposeFlag();
  }

  void AddValidateFlags() {
    AddSwitch("--schema-only", invocation_.schema_only,
              "Give only the verdict of FLUID's JSON Schema");
    AddChoice("--format", {"text", "github"}, "With github, print annotations for a pull request",
              [&invocation = invocation_](int index) { invocation.annotates = index == 1; });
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
    AddSwitch("--force", invocation_.force, "Replace the file that --out names");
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
          .required = true;
    }
    if (action == Apply) {
      AddSwitch("--dry-run", invocation_.dry_run, "Make every check, and change nothing");
    }
    if (action == Run || action == ShowStatus) {
      Add("--gateway", "URL", "Flink's SQL Gateway", "a URL", flink.gateway, ReadText);
    }
    if (action == Run || action == Apply) {
      Add("--from-savepoint", "PATH", "Start the Flink job from this savepoint or checkpoint",
          "a path", flink.savepoint, ReadText);
    }
    if (action == Run) AddSwitch("--detach", flink.detach, "Leave the Flink job running");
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
    Add("--input", "PATH", "Read JSON records from a file, folder, glob or - instead of the source",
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
    AddSwitch("--until-end", invocation_.until_end, "Stop at the end offsets seen at the start");
    Flag& engine =
        AddChoice("--engine", {"native", "flink"}, "What runs the job (native)",
                  [&invocation = invocation_](int index) { invocation.flink.chosen = index == 1; });
    engine.hidden = !KnowsEngines(*invocation_.command);
  }

  Invocation& invocation_;
  std::vector<Flag> flags_;
  bool shared_ = false;
};

}  // namespace

std::vector<Flag> FlagsOf(Invocation& invocation) { return FlagList(invocation).Take(); }

bool KnowsEngines(const Command& command) {
  return command.action == Run || command.action == Validate || command.action == ShowStatus;
}

}  // namespace weir::cli
