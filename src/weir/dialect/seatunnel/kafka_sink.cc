#include "weir/dialect/seatunnel/kafka_sink.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "weir/dialect/seatunnel/kafka_config.h"
#include "weir/dialect/seatunnel/kafka_format.h"
#include "weir/model/topic_name.h"

namespace weir::seatunnel {
namespace {

std::string ReadTargetTopic(Options& options) {
  std::string topic = options.Require("topic");
  if (topic.contains("${")) {
    options.reader().Refuse(options["topic"], "a topic that is taken from a field of each row",
                            "name one topic, or use ${table_name}");
  } else if (!topic.empty() && !IsTopicName(topic)) {
    options.RejectValue("topic", kTopicNameRule);
  }
  return topic;
}

/// A key has the format of the value, but never an envelope.
std::optional<KafkaKeySpec> ReadKey(Options& options, const SinkContext& context,
                                    const Format& format) {
  KafkaKeySpec key{.format = format};
  for (const Written& name : options.List("partition_key_fields")) {
    if (context.columns.empty() || std::ranges::contains(context.columns, name.text)) {
      key.columns.push_back(name.text);
      continue;
    }
    options.reader().AddError(
        options["partition_key_fields"], "bad-key",
        fmt::format("'partition_key_fields' has {}, which is no field", Quoted(name.text)),
        SuggestChoice(name.text, context.columns));
  }
  return key.columns.empty() ? std::nullopt : std::optional(std::move(key));
}

}  // namespace

std::optional<SinkTable> ReadKafkaSink(Options& options, const SinkContext& context) {
  const MessageFormat format = ReadMessageFormat(options, Side::kSink);
  const KafkaSinkSpec kafka{
      .bootstrap_servers = options.Require("bootstrap.servers", options.reader().opens_target()),
      .topic = ReadTargetTopic(options),
      .properties = ReadKafkaConfig(options, Side::kSink).properties,
      .key = ReadKey(options, context, format.format),
      .partition = options.Integer("partition", 0).transform([](std::int64_t number) {
        return static_cast<std::int32_t>(number);
      }),
      .transaction_prefix = options.Text("transaction_prefix").value_or("")};
  if (kafka.key && kafka.partition) {
    options.reader().AddError(options["partition"], "conflicting-settings",
                              "'partition' and 'partition_key_fields' exclude each other",
                              "remove one of them");
  }
  // Exactly once keeps the promise of each.
  options.Choice<bool>("semantics",
                       {{"NON", true}, {"AT_LEAST_ONCE", true}, {"EXACTLY_ONCE", true}});
  options.Refuse({"assign_partitions"}, "use partition_key_fields or partition");
  options.WarnNoEffect({"multi_table_sink_replica"}, "on Kafka, where each thread has a writer");
  return SinkTable{
      .sink = {.connector = kafka, .format = format.format, .envelope = format.envelope}};
}

}  // namespace weir::seatunnel
