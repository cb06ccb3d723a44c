#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "weir/base/host_port.h"
#include "weir/dialect/load.h"
#include "weir/model/start.h"

namespace weir::cli {

struct Command;

enum class RowFormat : std::uint8_t { kTable, kJsonLines, kCsv, kSpreadsheet };

/// What `weir init` reads besides SAMPLE, and where it writes.
struct InitFlags {
  std::optional<std::string> topic;
  std::optional<std::string> brokers;
  std::optional<std::string> subject;
  std::optional<std::string> registry;
  /// `DB.TABLE`.
  std::optional<std::string> fluss;
  /// The message of a `.proto`.
  std::optional<std::string> message;
  std::optional<std::string> explode;
  /// Each `NAME=VALUE`, for the client of Kafka or Fluss.
  std::vector<std::string> properties;
  std::optional<std::string> out;
};

/// As they were typed, since the export refuses a blank one with a code of its own.
struct OdcsFlags {
  std::optional<std::string> contract_id;
  std::optional<std::string> status;
  std::optional<std::string> contract_version;
  std::optional<std::string> output_file;
  std::optional<std::string> project_folder;
  std::optional<std::string> environment;
  bool as_json = false;
};

struct FlinkFlags {
  /// `--engine flink`.
  bool chosen = false;
  std::optional<std::string> gateway;
  /// A savepoint or checkpoint.
  std::optional<std::string> savepoint;
  /// The run ends once its job has started.
  bool detach = false;
  std::optional<std::string> out_folder;
};

/// A command, with what its flags say.
struct Invocation {
  const Command* command = nullptr;
  /// As many as the command takes.
  std::vector<std::string> files;
  Overrides overrides;
  bool until_end = false;
  /// Where a run serves /metrics and /healthz. Port 0 is any that is free.
  std::optional<HostPort> listen;
  /// How long a run may have lag and no commit before /healthz fails.
  std::optional<std::chrono::milliseconds> unhealthy_after;

  std::optional<std::string> expose;
  std::optional<std::int64_t> limit;
  RowFormat format = RowFormat::kTable;

  Start reset_to;
  bool yes = false;
  bool dry_run = false;
  bool force = false;

  bool removes_orphans = false;
  std::optional<std::chrono::milliseconds> orphan_age;

  bool schema_only = false;
  /// Findings are printed as GitHub's workflow commands.
  bool annotates = false;

  InitFlags init;
  OdcsFlags odcs;
  FlinkFlags flink;
};

}  // namespace weir::cli
