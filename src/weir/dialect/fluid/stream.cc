#include "weir/dialect/fluid/stream.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "weir/dialect/addresses.h"
#include "weir/dialect/fluid/columns.h"
#include "weir/dialect/format_settings.h"

namespace weir::fluid {
namespace {

/// Reads both, and gives weir's setting if it is there, or else Flink's.
std::string FirstOf(SettingsReader& reader, const Node& own, const Node& flink, bool needed) {
  std::string fallback = reader.Text(flink, needed && !own.exists());
  return own.exists() ? reader.Text(own, needed) : fallback;
}

std::optional<RegistrySpec> FindRegistry(SettingsReader& reader, const Node& parameters,
                                         bool needed) {
  const Node& own = parameters["weir"]["registry"];
  const Node& flink = parameters["flink"]["source"]["schemaRegistryUrl"];
  return ReadRegistry(reader, own, needed, reader.Text(flink, needed && !own["url"].exists()));
}

KafkaSourceSpec ReadKafka(SettingsReader& reader, const Node& stream, const Node& parameters) {
  const Node& own = parameters["weir"]["kafka"];
  const Node& flink = parameters["flink"]["source"];
  reader.CheckKeys(own, {"bootstrap_servers", "group_id", "start", "properties"});
  // A native run does not judge Flink's settings, but a misspelt one would be lost in silence.
  reader.CheckKeys(flink,
                   {"bootstrapServers", "groupId", "startupMode", "schemaRegistryUrl", "eventTime"},
                   reader.needs().flink ? Severity::kError : Severity::kWarning);
  KafkaSourceSpec kafka = ReadKafkaClient(reader, parameters, reader.opens_source());
  kafka.topic = stream["topic"].text;
  kafka.group_id = FirstOf(reader, own["group_id"], flink["groupId"], reader.opens_source());
  if (kafka.bootstrap_servers.empty() && reader.opens_source() &&
      !reader.IsBlamed(own["bootstrap_servers"]) && !reader.IsBlamed(flink["bootstrapServers"])) {
    reader.AddError(stream, "missing-setting",
                    "the contract names no Kafka brokers for this stream",
                    fmt::format("set parameters.flink.source.bootstrapServers or "
                                "parameters.weir.kafka.bootstrap_servers{}",
                                reader.needs().flink ? "" : ", or read a file with --input"));
  }
  return kafka;
}

Start ReadStart(SettingsReader& reader, const Node& parameters, bool has_group) {
  using enum Start::Kind;
  const Node& own = parameters["weir"]["kafka"];
  const Node& flink = parameters["flink"]["source"];
  const std::optional<Start> start =
      ReadKafkaStart(reader, own, has_group, "parameters.weir.kafka.group_id");
  const bool needed = reader.opens_source() && !reader.overrides().start && !own["start"].exists();
  const std::optional<Start::Kind> mode = reader.Choice<Start::Kind>(
      flink["startupMode"], needed,
      {{"earliest-offset", kEarliest}, {"latest-offset", kLatest}, {"group-offsets", kGroup}});
  if (start) return *start;
  const Start::Kind kind = mode.value_or(flink["groupId"].exists() ? kGroup : kEarliest);
  return {.kind = kind == kGroup && !has_group ? kEarliest : kind};
}

std::optional<RegistrySpec> ReadStreamRegistry(SettingsReader& reader, const Node& stream,
                                               const Node& parameters) {
  for (const Node* format : {&stream["format"], &stream["key"]["format"]}) {
    if (format->text != "avro-confluent" || reader.overrides().input) continue;
    return RequireRegistry(reader, parameters, *format, reader.opens_source());
  }
  // Read and dropped, so that its faults show whatever the formats.
  FindRegistry(reader, parameters, false);
  return std::nullopt;
}

}  // namespace

std::optional<SourceSpec> ReadStream(SettingsReader& reader, const Node& stream,
                                     const Node& parameters) {
  const KafkaSourceSpec kafka = ReadKafka(reader, stream, parameters);
  SourceSpec source{.connector = kafka,
                    .start = ReadStart(reader, parameters, !kafka.group_id.empty()),
                    .topic = kafka.topic,
                    .format = FormatNamed(stream["format"].text).value_or(JsonFormat()),
                    .envelope = ReadEnvelope(reader, parameters["weir"]["envelope"], true),
                    .registry = ReadStreamRegistry(reader, stream, parameters),
                    .fields = ReadColumns(reader, stream["schema"]).value_or(Schema()),
                    .primary_key = ReadPrimaryKey(stream["schema"]),
                    .key = ReadStreamKey(reader, stream["key"]),
                    .metadata = ReadStreamMetadata(reader, stream["metadata"]),
                    .location = stream.place()};
  const bool sound = !source.fields.empty() && reader.IsIntact(stream, {"key", "metadata"}) &&
                     stream["key"].exists() == source.key.has_value() &&
                     stream["metadata"].items().size() == source.metadata.size();
  return sound ? std::optional(std::move(source)) : std::nullopt;
}

std::optional<KeySpec> ReadStreamKey(SettingsReader& reader, const Node& key) {
  RefusePrimaryKey(reader, key["schema"], "on a key's column", "tag the columns of the value");
  std::optional<Schema> fields = ReadColumns(reader, key["schema"]);
  if (!fields || !reader.IsIntact(key, {"prefix"})) return std::nullopt;
  const bool is_raw = key["format"].text == "raw";
  const TypeKind kind = fields->front().type.kind;
  if (is_raw && (fields->size() > 1 || (kind != TypeKind::kString && kind != TypeKind::kBinary))) {
    reader.AddError(key["schema"], "bad-column", "a raw key is one string or binary column",
                    "use format: json for a key that has fields");
    return std::nullopt;
  }
  return KeySpec{.format = FormatNamed(key["format"].text).value_or(JsonFormat()),
                 .fields = *std::move(fields),
                 .prefix = key["prefix"].text};
}

std::vector<MetadataColumn> ReadStreamMetadata(SettingsReader& reader, const Node& metadata) {
  using enum MetadataKind;
  static const std::map<std::string_view, MetadataKind> kinds = {{"topic", kTopic},
                                                                 {"partition", kPartition},
                                                                 {"offset", kOffset},
                                                                 {"timestamp", kTimestamp},
                                                                 {"timestamp-type", kTimestampType},
                                                                 {"headers", kHeaders},
                                                                 {"leader-epoch", kLeaderEpoch}};
  std::vector<MetadataColumn> columns;
  for (const Node& column : metadata.items()) {
    const std::optional<std::string> name = ReadName(reader, column["name"]);
    const auto kind = kinds.find(column["from"].text);
    if (!name || kind == kinds.end()) continue;
    columns.push_back({.name = *name, .kind = kind->second, .location = column["name"].location});
  }
  return columns;
}

KafkaSourceSpec ReadKafkaClient(SettingsReader& reader, const Node& parameters, bool needed) {
  const Node& own = parameters["weir"]["kafka"];
  const Node& flink = parameters["flink"]["source"];
  return {.bootstrap_servers =
              FirstOf(reader, own["bootstrap_servers"], flink["bootstrapServers"], needed),
          .properties = reader.ReadProperties(own["properties"], needed)};
}

std::optional<RegistrySpec> RequireRegistry(SettingsReader& reader, const Node& parameters,
                                            const Node& format, bool needed) {
  std::optional<RegistrySpec> registry = FindRegistry(reader, parameters, needed);
  if (!registry && !reader.IsBlamed(parameters["weir"]["registry"])) {
    reader.AddFault(
        needed, format, "missing-setting", Quoted(format.text) + " needs a schema registry",
        "set parameters.flink.source.schemaRegistryUrl or parameters.weir.registry.url");
  }
  return registry;
}

}  // namespace weir::fluid
