#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "weir/dialect/seatunnel/plugin.h"
#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"
#include "weir/model/pipeline.h"

namespace weir::seatunnel {

inline constexpr int kMostParallelism = 1024;

struct JobEnv {
  Env shared;
  /// Its limits on reading are those of one thread.
  RunSettings settings;
  std::optional<std::chrono::milliseconds> commit_interval;
};

JobEnv ReadEnv(SettingsReader& reader, const Node& env, const std::string& file_name);

/// What a pipeline's settings depend on, beside `env`, its sink and the flags.
struct PipelineTraits {
  int parallelism = 1;
  /// How many tables its source block reads, which share that block's limits.
  int table_count = 1;
  std::optional<BadData> bad_data;
};

RunSettings SettingsFor(SettingsReader& reader, const JobEnv& env, const PipelineTraits& traits,
                        const SinkSpec& sink);

}  // namespace weir::seatunnel
