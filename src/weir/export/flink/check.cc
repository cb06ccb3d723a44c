#include "weir/export/flink/check.h"

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <variant>

#include "weir/base/text.h"
#include "weir/export/flink/catalog.h"
#include "weir/export/flink/kafka_client.h"
#include "weir/export/flink/rows.h"
#include "weir/export/flink/target_table.h"
#include "weir/model/flink.h"
#include "weir/model/topic_name.h"

namespace weir::flink {
namespace {

constexpr const char* kRunNatively = "`weir run` without --engine flink does it";

/// Whether the pipeline is of the one kind that Flink runs.
bool CheckEnds(const Pipeline& pipeline, Diagnostics& diagnostics) {
  const auto refuse = [&](const Location& location, std::string_view what) {
    diagnostics.AddError("not-supported", location,
                         fmt::format("{} is not supported on Flink", what),
                         "Flink runs a FLUID contract's Kafka stream into an Iceberg table in a "
                         "REST catalog; `weir run` without --engine flink does the rest");
    return false;
  };
  if (!pipeline.flink) {
    return refuse(pipeline.source.location, "a pipeline that is no contract's stream build");
  }
  if (!std::holds_alternative<KafkaSourceSpec>(pipeline.source.connector)) {
    return refuse(pipeline.source.location, "a source other than Kafka");
  }
  const SinkSpec& sink = pipeline.sink;
  const auto* table = std::get_if<IcebergSinkSpec>(&sink.connector);
  if (table == nullptr) {
    return refuse(sink.location, std::holds_alternative<KafkaSinkSpec>(sink.connector)
                                     ? "an output to a Kafka topic"
                                     : "an output to files");
  }
  return table->catalog == CatalogKind::kRest || refuse(sink.location, "the catalog 'hadoop'");
}

void CheckSource(const Pipeline& pipeline, Diagnostics& diagnostics) {
  const SourceSpec& source = pipeline.source;
  const auto& kafka = std::get<KafkaSourceSpec>(source.connector);
  // Flink would read one with a semicolon as a list of topics.
  if (!IsTopicName(kafka.topic)) {
    diagnostics.AddError("bad-setting", source.location,
                         fmt::format("'{}' is not a topic's name", Printable(kafka.topic, 80)),
                         "use at most 249 letters, digits, '.', '_' and '-'");
  }
  if (!source.start.partition_offsets.empty()) {
    diagnostics.AddError("bad-start", source.location,
                         "the start names the partitions of a Fluss table",
                         "write a topic's as P:OFFSET,...");
  }
  TranslateKafkaProperties(pipeline, diagnostics);
}

void CheckRunSettings(const Pipeline& pipeline, Diagnostics& diagnostics) {
  const RunSettings& run = pipeline.settings;
  const Location& location = pipeline.source.location;
  if (pipeline.dead_letter || run.bad_data == BadData::kDrop) {
    diagnostics.AddError(
        "not-supported", pipeline.dead_letter ? pipeline.dead_letter->location : location,
        fmt::format("'{}' is not supported on Flink, where a bad record fails the job",
                    pipeline.dead_letter ? "dead_letter" : "bad_data: drop"),
        fmt::format("remove it; {}", kRunNatively));
  }
  const auto warn = [&](std::string_view setting, std::string_view counterpart) {
    diagnostics.AddWarning("no-effect", location,
                           fmt::format("'{}' has no effect on Flink", setting),
                           fmt::format("set parameters.flink.deployment.{}", counterpart));
  };
  if (run.threads) warn("threads", "parallelism");
  if (run.memory_limit) warn("memory_limit", "taskManagerMemory");
}

}  // namespace

void CheckPlan(const Plan& plan, Diagnostics& diagnostics) {
  const Pipeline& pipeline = plan.pipeline;
  if (!CheckEnds(pipeline, diagnostics)) return;
  CheckSource(pipeline, diagnostics);
  CheckRunSettings(pipeline, diagnostics);
  CheckTableName(pipeline.sink, diagnostics);
  CheckTargetTable(pipeline.sink, diagnostics);
  CheckRows(plan, diagnostics);
}

void WarnOfStandaloneJob(const Plan& plan, Diagnostics& diagnostics) {
  const SourceSpec& source = plan.pipeline.source;
  WarnOfCreation(plan.pipeline.sink, diagnostics);
  if (source.start.kind != Start::Kind::kOffsets) return;
  diagnostics.AddWarning("flink-differs", source.location,
                         "a partition that the start leaves out begins at the group's offset, if "
                         "it has one, and not at its oldest record",
                         "name every partition, or use a new group");
}

}  // namespace weir::flink
