#include "weir/export/flink/configuration.h"

#include <fmt/format.h>

#include <chrono>
#include <variant>

#include "weir/base/text.h"
#include "weir/model/flink.h"

namespace weir::flink {
namespace {

std::string Duration(std::chrono::milliseconds duration) {
  return fmt::format("{} ms", duration.count());
}

}  // namespace

std::string JobName(const Pipeline& pipeline) {
  const auto* table = std::get_if<IcebergSinkSpec>(&pipeline.sink.connector);
  const std::string target =
      table == nullptr ? pipeline.sink.name : fmt::format("{}.{}", table->database, table->table);
  return Printable(fmt::format("weir {} into {}", pipeline.id, target));
}

Properties JobConfiguration(const Pipeline& pipeline) {
  const FlinkTuning& tuning = pipeline.flink->tuning;
  Properties options = {
      {"pipeline.name", JobName(pipeline)},
      {"parallelism.default", fmt::to_string(tuning.parallelism)},
      {"execution.checkpointing.mode", "EXACTLY_ONCE"},
      {"execution.checkpointing.interval", Duration(tuning.checkpoint_interval)},
      {"execution.checkpointing.timeout", Duration(tuning.checkpoint_timeout)},
      // Once the job has committed, only its checkpoint says where it stands in the topic.
      {"execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION"},
      {"table.exec.source.idle-timeout", Duration(tuning.idle_timeout)},
      // About five minutes of pauses ride out an outage. Flink's default never gives up, and so
      // would hide a bad record behind endless restarts.
      {"restart-strategy.type", "exponential-delay"},
      {"restart-strategy.exponential-delay.initial-backoff", "1 s"},
      {"restart-strategy.exponential-delay.backoff-multiplier", "2.0"},
      {"restart-strategy.exponential-delay.max-backoff", "1 min"},
      {"restart-strategy.exponential-delay.attempts-before-reset-backoff", "10"},
      {"restart-strategy.exponential-delay.reset-backoff-threshold", "10 min"}};
  if (!tuning.checkpoint_uri.empty()) {
    options.emplace("execution.checkpointing.dir", tuning.checkpoint_uri);
  }
  if (!tuning.savepoint_uri.empty()) {
    options.emplace("execution.checkpointing.savepoint-dir", tuning.savepoint_uri);
  }
  return options;
}

}  // namespace weir::flink
