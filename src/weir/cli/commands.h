#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "weir/base/result.h"
#include "weir/cli/invocation.h"
#include "weir/cli/report.h"

namespace weir::cli {

// Each returns the failure that ended it, unless it has put that in the report itself.
Status Validate(const Invocation& invocation, Report& report);
Status Explain(const Invocation& invocation, Report& report);
Status Sample(const Invocation& invocation, Report& report);
Status Run(const Invocation& invocation, Report& report);
Status Show(const Invocation& invocation, Report& report);
Status Reset(const Invocation& invocation, Report& report);
Status Replay(const Invocation& invocation, Report& report);
Status ShowStatus(const Invocation& invocation, Report& report);
Status Maintain(const Invocation& invocation, Report& report);
Status Init(const Invocation& invocation, Report& report);
Status Diff(const Invocation& invocation, Report& report);
Status ExportOdcs(const Invocation& invocation, Report& report);
Status GenerateFlink(const Invocation& invocation, Report& report);
Status Apply(const Invocation& invocation, Report& report);
Status PrintCompletions(const Invocation& invocation, Report& report);

/// The files that a command takes.
struct Operands {
  std::string_view usage;
  std::size_t fewest;
  std::size_t most;
  /// In messages.
  std::string_view name = "FILE";
};

inline constexpr Operands kOneFile = {.usage = "FILE", .fewest = 1, .most = 1};

struct Command {
  /// One word, or two.
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  Status (*action)(const Invocation&, Report&);
  Operands operands = kOneFile;
};

inline constexpr std::array<Command, 15> kCommands = {{
    {"init",
     "Write a contract from a sample, a topic, a schema or a Fluss table",
     "weir init --topic orders --brokers localhost:9092 --out contract.yaml",
     Init,
     {.usage = "[SAMPLE]", .fewest = 0, .most = 1}},
    {"validate",
     "Check contracts offline, and report every error",
     "weir validate contracts/ --format github",
     Validate,
     {.usage = "FILE...", .fewest = 1, .most = SIZE_MAX}},
    {"plan", "Say where each column comes from, and what a run would change",
     "weir plan contract.yaml", Explain},
    {"preview", "Print the rows and rejects of the first records; write nothing",
     "weir preview contract.yaml --input sample.jsonl --limit 5", Sample},
    {"run", "Land the stream in its target, until stopped",
     "weir run contract.yaml --input orders.jsonl --warehouse ./warehouse", Run},
    {"show", "Read the target back", "weir show contract.yaml --format csv > orders.csv", Show},
    {"status", "Say how far the stream has landed, and what the target holds",
     "weir status contract.yaml", ShowStatus},
    {"maintain", "Compact an Iceberg table, expire its snapshots, or remove its orphans",
     "weir maintain contract.yaml --dry-run", Maintain},
    {"reset", "Move the stored positions, after saying what is skipped or repeated",
     "weir reset contract.yaml --to 2026-03-01T00:00:00Z --dry-run", Reset},
    {"replay", "Land the dead letters that a mended contract accepts",
     "weir replay contract.yaml --from ./dead", Replay},
    {"diff",
     "Say which changes between two contracts break readers or need a new table",
     "weir diff released/contract.yaml contract.yaml",
     Diff,
     {.usage = "OLD NEW", .fewest = 2, .most = 2}},
    {"docs odcs",
     "Export a contract or a streamt project as ODCS 3.1.0",
     "weir docs odcs contract.yaml --contract-id urn:shop:orders --status active",
     ExportOdcs,
     {.usage = "[FILE]", .fewest = 0, .most = 1}},
    {"generate flink", "Write a contract's Flink SQL and Kubernetes manifests, offline",
     "weir generate flink contract.yaml --out deploy", GenerateFlink},
    {"apply", "Hand the table to Flink, and deploy the job with kubectl",
     "weir apply contract.yaml --dry-run", Apply},
    {"completions",
     "Print the script that completes weir's commands and flags in a shell",
     "weir completions bash > weir.bash",
     PrintCompletions,
     {.usage = "bash|zsh|fish", .fewest = 1, .most = 1, .name = "SHELL"}},
}};

}  // namespace weir::cli
