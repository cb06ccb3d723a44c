#include "weir/dialect/seatunnel/kafka_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "weir/dialect/seatunnel/kafka_config.h"
#include "weir/dialect/seatunnel/kafka_format.h"
#include "weir/dialect/seatunnel/schema.h"
#include "weir/model/topic_name.h"

namespace weir::seatunnel {
namespace {

using Topics = std::vector<std::string>;
using Offsets = std::map<std::int32_t, std::int64_t>;

Topics ReadTopics(Options& options) {
  const bool is_pattern = options.Flag("pattern").value_or(false);
  const std::vector<Written> names = options.List("topic");
  if (is_pattern) {
    options.reader().Refuse(options["pattern"], "'pattern = true'",
                            "list the topics, with commas between them");
    return {};
  }
  if (names.empty()) {
    options.reader().AddError(options.block(), "missing-setting",
                              options.owner() + " needs 'topic'");
  }
  Topics topics;
  for (const Written& name : names) {
    if (!IsTopicName(name.text)) {
      options.RejectValue("topic",
                          "a topic's name has at most 249 letters, digits, '.', '_' and '-'");
    }
    topics.push_back(name.text);
  }
  return topics;
}

/// By topic, from keys such as `orders-0`.
std::map<std::string, Offsets> ReadOffsets(Options& options, const Topics& topics) {
  const Properties given = options.Map("start_mode.offsets");
  const Node& block = options["start_mode.offsets"];
  if (given.empty()) {
    options.reader().AddError(options["start_mode"], "missing-setting",
                              "this start needs 'start_mode.offsets'",
                              "write it as { orders-0 = 120, orders-1 = 98 }");
  }
  std::map<std::string, Offsets> offsets;
  for (const auto& [key, value] : given) {
    const std::size_t dash = std::min(key.rfind('-'), key.size());
    const std::string topic = key.substr(0, dash);
    const auto partition = ParseInt64(key.substr(std::min(dash + 1, key.size())));
    const std::int64_t offset = ParseInt64(value).value_or(-1);
    if (std::ranges::contains(topics, topic) && partition &&
        std::in_range<std::int32_t>(*partition) && offset >= 0) {
      offsets[topic][static_cast<std::int32_t>(*partition)] = offset;
    } else if (!topics.empty()) {
      options.reader().Blame(
          block, {.code = "bad-setting",
                  .message = fmt::format("{} = {} is no offset in a partition of this source",
                                         Quoted(key), Quoted(value)),
                  .location = Flattened(block)[key].key_location,
                  .hint = fmt::format("write it as {}-0 = 120", Printable(topics.front()))});
    }
  }
  return offsets;
}

/// One for each of `topics`.
std::vector<Start> ReadStarts(Options& options, const Topics& topics) {
  using enum Start::Kind;
  Start start{.kind = options
                          .Choice<Start::Kind>("start_mode", {{"earliest", kEarliest},
                                                              {"latest", kLatest},
                                                              {"group_offsets", kGroup},
                                                              {"timestamp", kTimestamp},
                                                              {"specific_offsets", kOffsets}})
                          .value_or(kGroup)};
  options.Refuse({"start_mode.end_timestamp"}, "a BATCH job ends at the offsets seen at its start");
  if (start.kind != kTimestamp) {
    options.WarnNoEffect({"start_mode.timestamp"}, "unless start_mode is timestamp");
  } else if (!options.Require("start_mode.timestamp").empty()) {
    start.timestamp_millis =
        options.Integer("start_mode.timestamp", 0, Options::kMostLong).value_or(0);
  }
  std::vector<Start> starts(topics.size(), start);
  if (start.kind != kOffsets) {
    options.WarnNoEffect({"start_mode.offsets"}, "unless start_mode is specific_offsets");
    return starts;
  }
  std::map<std::string, Offsets> offsets = ReadOffsets(options, topics);
  for (std::size_t i = 0; i < topics.size(); ++i) {
    starts[i].offsets = offsets[topics[i]];
    if (starts[i].offsets.empty()) starts[i].kind = kEarliest;
  }
  return starts;
}

std::optional<BadData> ReadBadData(Options& options) {
  return options.Choice<BadData>("format_error_handle_way",
                                 {{"fail", BadData::kFail}, {"skip", BadData::kDrop}});
}

/// What the topics of one block share. Its id is empty unless the schema names one.
SourceTable ReadShape(Options& options) {
  const MessageFormat format = ReadMessageFormat(options, Side::kSource);
  // Each event shows whether it has Kafka Connect's wrapper.
  options.Flag("debezium_record_include_schema");
  options.Refuse({"debezium_record_table_filter"});
  SourceTable table;
  if (!options["schema"].exists()) {
    const auto* text = std::get_if<DelimitedFormat>(&format.format);
    if (text == nullptr) options.WarnNoEffect({"format"}, "without 'schema'");
    table.source.format = RawFormat();
    table.source.fields = {{.name = "content", .location = options.block().place()}};
    return table;
  }
  const TableSchema schema =
      ReadTableSchema(options.reader(), options["schema"]).value_or(TableSchema());
  for (const auto& [name, value] : schema.defaults) {
    options.reader().WarnNoEffect(*value, "on the records of a topic");
  }
  table.id = ParseTableId(schema.table, schema.schema_first).value_or(TableId());
  table.primary_key = schema.primary_key;
  table.unique_key = schema.unique_key;
  table.source.format = format.format;
  table.source.envelope = format.envelope;
  table.source.fields = schema.fields;
  // Rows that are only inserted are appended, whatever their key.
  if (table.source.is_changelog()) table.source.primary_key = schema.primary_key;
  return table;
}

void AddTables(Options& options, KafkaSourceSpec kafka, std::optional<BadData> bad_data,
               std::vector<SourceTable>& tables) {
  Topics topics = ReadTopics(options);
  if (!CheckTableCount(options.reader(), options["topic"], tables.size() + topics.size()))
    topics.clear();
  const std::vector<Start> starts = ReadStarts(options, topics);
  const SourceTable shape = ReadShape(options);
  const auto topic_of = [](const SourceTable& table) { return table.source.topic; };
  for (std::size_t i = 0; i < topics.size(); ++i) {
    kafka.topic = topics[i];
    if (std::ranges::contains(tables, kafka.topic, topic_of)) {
      options.reader().AddError(options["topic"], "conflicting-settings",
                                fmt::format("the topic {} is listed twice", Quoted(kafka.topic)));
      continue;
    }
    SourceTable& table = tables.emplace_back(shape);
    if (table.id.table.empty()) {
      table.id = ParseTableId(kafka.topic).value_or(TableId{.table = kafka.topic});
    }
    table.bad_data = bad_data;
    table.source.connector = kafka;
    table.source.topic = kafka.topic;
    table.source.start = starts[i];
  }
}

}  // namespace

std::vector<SourceTable> ReadKafkaSource(Options& options, const SourceContext& /*context*/) {
  KafkaConfig config = ReadKafkaConfig(options, Side::kSource);
  const KafkaSourceSpec kafka{
      .bootstrap_servers = options.Require("bootstrap.servers", options.reader().opens_source()),
      .group_id = options.Text("consumer.group").value_or("SeaTunnel-Consumer-Group"),
      .properties = std::move(config.properties),
      .commits_to_group = options.Flag("commit_on_checkpoint").value_or(true),
      .new_group_starts_at_end = config.resets_to_latest};
  options.WarnNoEffect({"poll.timeout"}, "in weir, which takes records as they come");
  options.WarnNoEffect({"partition-discovery.interval-millis"},
                       "in weir, which finds a new partition within seconds");
  const std::optional<BadData> bad_data = ReadBadData(options);

  std::vector<SourceTable> tables;
  const Node& list = options.AnyOf({"table_list", "tables_configs"});
  if (!list.exists()) {
    AddTables(options, kafka, bad_data, tables);
    return tables;
  }
  if (list.items().empty()) options.RejectValue(list.key, "list a table or more");
  options.reader().AddError(options["topic"], "conflicting-settings",
                            fmt::format("'topic' cannot stand beside {}", Quoted(list.key)),
                            "move it into the list");
  options.WarnNoEffect({"schema", "format", "field_delimiter", "start_mode"},
                       "beside a list of tables, which inherit nothing");
  for (const Node& item : list.items()) {
    Options block(options.reader(), item, "a table of the Kafka source");
    const std::optional<BadData> own = ReadBadData(block);
    AddTables(block, kafka, own ? own : bad_data, tables);
    block.RejectRest();
  }
  return tables;
}

}  // namespace weir::seatunnel
