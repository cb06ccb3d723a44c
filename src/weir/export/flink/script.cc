#include "weir/export/flink/script.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>

#include "weir/export/flink/catalog.h"
#include "weir/export/flink/configuration.h"
#include "weir/export/flink/digest.h"
#include "weir/export/flink/kafka_client.h"
#include "weir/export/flink/quote.h"
#include "weir/export/flink/rows.h"
#include "weir/export/flink/target_table.h"

namespace weir::flink {
namespace {

constexpr const char* kStartMode = "scan.startup.mode";
constexpr const char* kOffsetReset = "properties.auto.offset.reset";

Properties StartOptions(const Start& start) {
  switch (start.kind) {
    case Start::Kind::kEarliest: break;
    case Start::Kind::kLatest: return {{kStartMode, "latest-offset"}};
    case Start::Kind::kGroup: return {{kStartMode, "group-offsets"}, {kOffsetReset, "earliest"}};
    case Start::Kind::kTimestamp:
      return {{kStartMode, "timestamp"},
              {"scan.startup.timestamp-millis",
               std::to_string(std::max<std::int64_t>(start.timestamp_millis, 0))}};
    case Start::Kind::kOffsets: {
      std::vector<std::string> pairs;
      pairs.reserve(start.offsets.size());
      for (const auto& [partition, offset] : start.offsets) {
        pairs.push_back(fmt::format("partition:{},offset:{}", partition, offset));
      }
      return {{kStartMode, "specific-offsets"},
              {"scan.startup.specific-offsets", fmt::format("{}", fmt::join(pairs, ";"))}};
    }
  }
  return {{kStartMode, "earliest-offset"}};
}

Properties KafkaOptions(const Pipeline& pipeline, const ScriptOptions& script) {
  const auto& kafka = std::get<KafkaSourceSpec>(pipeline.source.connector);
  // In every other mode, the connector puts an `auto.offset.reset` of its own in the place of ours.
  Properties options = script.handed_over
                           ? Properties{{kStartMode, "group-offsets"}, {kOffsetReset, "none"}}
                           : StartOptions(pipeline.source.start);
  options.insert({{"connector", "kafka"},
                  {"topic", kafka.topic},
                  {"properties.bootstrap.servers", kafka.bootstrap_servers},
                  {"properties.group.id", ConsumerGroup(pipeline)},
                  {"properties.isolation.level", "read_committed"},
                  {"properties.allow.auto.create.topics", "false"}});
  if (script.until_end) {
    options["scan.bounded.mode"] = "latest-offset";
  } else {
    options["scan.topic-partition-discovery.interval"] = "10 s";
  }
  Diagnostics told_before;
  for (const auto& [name, value] : TranslateKafkaProperties(pipeline, told_before)) {
    options["properties." + name] = value;
  }
  return options;
}

/// One that a build's own SQL does not use for the stream.
std::string SourceTableName(const Pipeline& pipeline) {
  std::string name = "weir_records";
  while (pipeline.query && std::ranges::contains(pipeline.query->stream_names, name)) name += '_';
  return QuoteName(name);
}

Properties JobSettings(const Pipeline& pipeline) {
  // Only this sink takes a name from SQL, by which savepoints find its state and weir its commits.
  Properties settings = {{"execution.runtime-mode", "streaming"},
                         {"table.exec.iceberg.use-v2-sink", "true"}};
  // It would keep every row in state, and drop the delete of one that was landed before the job.
  if (!pipeline.query) settings["table.exec.sink.upsert-materialize"] = "NONE";
  return settings;
}

}  // namespace

Script WriteScript(const Plan& plan, const ScriptOptions& options) {
  const Pipeline& pipeline = plan.pipeline;
  const auto& table = std::get<IcebergSinkSpec>(pipeline.sink.connector);
  const std::string source = SourceTableName(pipeline);
  RowsSql rows = WriteRows(plan, source);

  Script script{.settings = std::move(rows.settings), .definitions = {CreateCatalog(pipeline)}};
  script.settings.merge(JobSettings(pipeline));
  if (std::optional<std::string> create = CreateTable(pipeline.sink);
      create && !options.handed_over) {
    script.definitions.push_back("CREATE DATABASE IF NOT EXISTS " + DatabaseName(table));
    script.definitions.push_back(*std::move(create));
  }
  Properties kafka = KafkaOptions(pipeline, options);
  kafka.merge(rows.format_options);
  script.definitions.push_back(fmt::format("CREATE TEMPORARY TABLE {} (\n  {}\n) WITH {}", source,
                                           fmt::join(rows.source_columns, ",\n  "),
                                           QuoteOptions(kafka)));
  script.definitions.insert(script.definitions.end(), rows.definitions.begin(),
                            rows.definitions.end());
  script.insert =
      fmt::format("INSERT INTO {} /*+ OPTIONS{} */ {}\n{}", TableName(table),
                  QuoteOptions(SinkOptions(pipeline)), QuoteNames(rows.columns), rows.select);
  script.columns = std::move(rows.columns);
  script.query = std::move(rows.select);
  return script;
}

std::string ToText(const Script& script) {
  std::string text = "-- Written by weir. Change the contract, not this file.\n\n";
  for (const auto& [name, value] : script.settings) {
    text += fmt::format("SET {} = {};\n", QuoteText(name), QuoteText(value));
  }
  for (const std::string& definition : script.definitions) {
    text += fmt::format("\n{};\n", definition);
  }
  return text + fmt::format("\n{};\n", script.insert);
}

std::string ConsumerGroup(const Pipeline& pipeline) {
  const std::string& named = std::get<KafkaSourceSpec>(pipeline.source.connector).group_id;
  return named.empty() ? "weir-" + Sha256Hex(JobName(pipeline)).substr(0, 16) : named;
}

}  // namespace weir::flink
