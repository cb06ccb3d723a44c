#include "weir/dialect/seatunnel/env.h"

#include <algorithm>
#include <cstdint>

#include "weir/dialect/run_settings.h"
#include "weir/dialect/seatunnel/options.h"

namespace weir::seatunnel {
namespace {

using std::chrono::milliseconds;

/// Leaves room to multiply by the parallelism.
constexpr std::int64_t kMostPerSecond = Options::kMostLong / kMostParallelism;

std::optional<milliseconds> ReadMillis(Options& options, std::string_view key, std::int64_t least) {
  return options.Integer(key, least).transform([](std::int64_t n) { return milliseconds(n); });
}

std::optional<milliseconds> ReadCommitInterval(Options& options) {
  const auto checkpoint = ReadMillis(options, "checkpoint.interval", 1);
  const auto flush = ReadMillis(options, "sink.flush.interval", 0);
  // 0 turns the timed flush off.
  if (!flush || flush->count() == 0) return checkpoint;
  return std::min(*flush, checkpoint.value_or(*flush));
}

void RefuseOtherEngines(Options& options) {
  const Node flat = Flattened(options.block());
  for (const Node& member : flat.members()) {
    const std::string_view key = member.key;
    const Keys resources = {"spark.driver.cores",
                            "spark.driver.memory",
                            "spark.executor.cores",
                            "spark.executor.instances",
                            "spark.executor.memory",
                            "flink.jobmanager.memory.process.size",
                            "flink.taskmanager.memory.process.size",
                            "flink.taskmanager.numberOfTaskSlots"};
    if (std::ranges::contains(resources, key)) {
      options.WarnNoEffect({key}, "in weir, which runs the job in its own process");
    } else if (key.starts_with("spark.") || key.starts_with("flink.") ||
               key.starts_with("execution.")) {
      options.Refuse({key}, "weir runs the job itself, not on Spark or Flink; remove it");
    }
  }
  options.Refuse({"jars", "custom_parameters", "savemode.execute.location", "tag_filter"},
                 "weir runs the job itself, not on Zeta; remove it");
  options.Refuse({"shade.identifier"}, "pass a secret in the environment, and write ${NAME}");
}

}  // namespace

JobEnv ReadEnv(SettingsReader& reader, const Node& env, const std::string& file_name) {
  Options options(reader, env, "env");
  const std::string name = options.Text("job.name").value_or("");
  const bool is_streaming =
      options.Choice<bool>("job.mode", {{"BATCH", false}, {"STREAMING", true}}).value_or(false);
  const std::int64_t parallelism = options.Integer("parallelism", 1, kMostParallelism).value_or(1);
  JobEnv job{
      .shared = {.job_name = name.empty() ? file_name : name,
                 .is_streaming = is_streaming,
                 .parallelism = static_cast<int>(parallelism)},
      .settings = {.until_end = !is_streaming,
                   .commit_timeout = ReadMillis(options, "checkpoint.timeout", 1),
                   .retries = static_cast<int>(options.Integer("job.retry.times", 0).value_or(3)),
                   .retry_pause = std::chrono::seconds(
                       options.Integer("job.retry.interval.seconds", 0).value_or(3)),
                   .records_per_second =
                       options.Integer("read_limit.rows_per_second", 1, kMostPerSecond),
                   .bytes_per_second =
                       options.Integer("read_limit.bytes_per_second", 1, kMostPerSecond)},
      .commit_interval = ReadCommitInterval(options)};
  RefuseOtherEngines(options);
  options.RejectRest();
  return job;
}

RunSettings SettingsFor(SettingsReader& reader, const JobEnv& env, const PipelineTraits& traits,
                        const SinkSpec& sink) {
  RunSettings settings = env.settings;
  settings.bad_data = traits.bad_data.value_or(BadData::kFail);
  settings.commit_interval = env.commit_interval.value_or(
      DefaultCommitInterval(sink, reader.overrides(), kShortIntervalOfJob));
  const RunSettings flagged = ReadRunSettings(reader, Node(), settings);
  settings.bad_data = flagged.bad_data;
  settings.commit_interval = flagged.commit_interval;
  settings.memory_limit = flagged.memory_limit;
  settings.threads = flagged.threads.value_or(traits.parallelism);

  const auto share = [&](std::int64_t limit) {
    return std::max<std::int64_t>(limit * traits.parallelism / traits.table_count, 1);
  };
  settings.records_per_second = settings.records_per_second.transform(share);
  settings.bytes_per_second = settings.bytes_per_second.transform(share);
  return settings;
}

}  // namespace weir::seatunnel
