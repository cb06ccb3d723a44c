#include "weir/dialect/fluid/expose.h"

#include <fmt/format.h>

#include <utility>

#include "weir/base/text.h"
#include "weir/dialect/addresses.h"
#include "weir/dialect/fluid/catalog_auth.h"
#include "weir/dialect/fluid/columns.h"
#include "weir/dialect/fluid/stream.h"
#include "weir/dialect/fluid/table_settings.h"
#include "weir/dialect/format_settings.h"
#include "weir/dialect/iceberg_address.h"

namespace weir::fluid {
namespace {

class BindingReader {
 public:
  BindingReader(SettingsReader& reader, const Node& expose, const Node& parameters)
      : reader_(reader),
        expose_(expose),
        binding_(expose["binding"]),
        location_(binding_["location"]),
        parameters_(parameters),
        own_(parameters["weir"]["iceberg"]),
        flink_(parameters["flink"]) {}

  /// Sets only what the binding says.
  SinkSpec Read() {
    RefuseLayouts();
    const Node& format = binding_["format"];
    const bool stands_in = reader_.overrides().warehouse.has_value();
    const Node& columns = expose_["contract"]["schema"];
    if (stands_in || format.text == "iceberg") {
      IcebergSinkSpec table = stands_in ? StandIn() : ReadIceberg();
      ReadTableSettings(reader_, expose_, own_, table);
      return {.connector = std::move(table),
              .primary_key = ReadPrimaryKey(columns),
              .stand_in = stands_in};
    }
    RefuseTableSettings(reader_, expose_);
    if (format.text == "kafka_topic") return ReadKafka();
    RefusePrimaryKey(reader_, columns, "on files",
                     "weir only appends there; remove the tag, or write an Iceberg table");
    if (format.text == "parquet") return {.connector = ReadFiles()};
    if (format.text == "json") return {.connector = ReadFiles(), .format = JsonFormat()};
    reader_.Refuse(format, "the binding format " + Quoted(format.text),
                   fmt::format("use iceberg, parquet, json or kafka_topic; {}", kWarehouseHint));
    return {.connector = FileSinkSpec()};
  }

 private:
  void RefuseLayouts() {
    const Node& config = binding_["icebergConfig"];
    reader_.CheckKeys(own_, {"location", "table_properties", "catalog_properties", "partition_by",
                             "deletes", "evolve", "upkeep"});
    reader_.RefuseKeys(config, {"sortOrder"},
                       "weir writes rows in the order of arrival; remove it");
    if (const Node& version = config["writeVersion"];
        version.kind == NodeKind::kNumber && version.number() == 1) {
      reader_.Refuse(version, "writeVersion 1", "weir writes Iceberg's format version 2");
    }
    for (const Node* format : {&config["fileFormat"], &expose_["iceberg"]["writeFormat"]}) {
      if (format->text == "parquet") continue;
      reader_.Refuse(*format, fmt::format("{} {}", format->key, Quoted(format->text)),
                     "use parquet");
    }
  }

  FileSinkSpec ReadFiles() {
    FileSinkSpec files{.path = ReadFilePath()};
    if (!IsOnS3(files.path)) return files;
    files.properties = reader_.ReadProperties(own_["catalog_properties"], needed());
    AddMissing(files.properties, flink_["catalogProperties"], needed());
    KeepS3Properties(files.properties);
    if (location_["region"].exists() && !files.properties.contains("client.region")) {
      files.properties.emplace("s3.region", reader_.Text(location_["region"], needed()));
    }
    return files;
  }

  std::string ReadFilePath() {
    const Node& bucket = location_["bucket"];
    const Node& platform = binding_["platform"];
    if (!bucket.exists()) {
      const std::string path =
          reader_.Require(location_, "path", needed(), fmt::format("add it; {}", kWarehouseHint));
      return ResolveFilePath(reader_, location_["path"], path);
    }
    if (platform.text == "gcp" || platform.text == "azure") {
      reader_.Refuse(bucket, "a bucket on " + platform.text,
                     fmt::format("weir writes to S3; {}", kWarehouseHint));
    }
    std::string path = reader_.Text(location_["path"], needed());
    if (IsOnS3(path)) return path;
    return fmt::format("s3://{}{}{}", reader_.Require(location_, "bucket", needed()),
                       path.starts_with('/') ? "" : "/", path);
  }

  SinkSpec ReadKafka() {
    const Node& value = binding_["serialization"]["value"];
    const Node& key = binding_["serialization"]["key"];
    KafkaSinkSpec kafka = ReadBrokers();
    kafka.topic = ReadTopic(reader_, location_, needed());
    SinkSpec sink{.primary_key = ReadPrimaryKey(expose_["contract"]["schema"])};
    sink.format = ReadSerialization(value, sink);
    if (key.exists()) kafka.key = KafkaKeySpec{.format = ReadSerialization(key, sink)};
    sink.connector = std::move(kafka);
    return sink;
  }

  /// The source's client properties go only to the source's brokers, since they hold its secrets.
  KafkaSinkSpec ReadBrokers() {
    const std::string host = reader_.Text(location_["host"], needed());
    if (!host.empty() && host != ReadKafkaClient(reader_, parameters_, false).bootstrap_servers) {
      return {.bootstrap_servers = host};
    }
    KafkaSourceSpec source = ReadKafkaClient(reader_, parameters_, needed());
    if (source.bootstrap_servers.empty()) {
      reader_.Require(location_, "host", needed(),
                      "name the brokers there, or those of the source");
    }
    return {.bootstrap_servers = std::move(source.bootstrap_servers),
            .properties = std::move(source.properties)};
  }

  /// Gives `sink` the registry, if the format needs one.
  Format ReadSerialization(const Node& node, SinkSpec& sink) {
    if (node.text == "xml") {
      reader_.Refuse(node, "the serialization 'xml'", "use json, avro or protobuf");
    }
    Format format = FormatNamed(node.text).value_or(JsonFormat());
    if (NeedsRegistry(format, Side::kSink)) {
      sink.registry = RequireRegistry(reader_, parameters_, node, needed());
    }
    return format;
  }

  IcebergSinkSpec StandIn() {
    IcebergSinkSpec table = ReadStandInTable(reader_, location_, own_, expose_["exposeId"].text);
    AddMissing(table.table_properties, binding_["icebergConfig"]["properties"],
               reader_.needs().target);
    return table;
  }

  IcebergSinkSpec ReadIceberg() {
    IcebergSinkSpec table = ReadIcebergTable(reader_, ReadCatalog(), location_, own_);
    AddMissing(table.table_properties, binding_["icebergConfig"]["properties"], needed());
    AddMissing(table.catalog_properties, flink_["catalogProperties"], needed());
    const Node& own = own_["catalog_properties"];
    if (!own["token"].exists() && !own["credential"].exists()) {
      Properties auth = ReadCatalogAuth(reader_, flink_["catalogAuth"]);
      table.catalog_properties.merge(auth);
    }
    return table;
  }

  std::optional<CatalogType> ReadCatalog() {
    const Node& platform = binding_["platform"];
    if (location_["catalog"].exists() || !reader_.IsIntact(location_, {"catalog"})) {
      return ReadCatalogType(reader_, location_);
    }
    if (platform.text == "aws" || platform.text == "confluent") return CatalogType::kGlue;
    if (platform.text != "snowflake") return CatalogType::kRest;
    reader_.Refuse(platform, "the catalog 'snowflake-managed', which is the default on snowflake,",
                   fmt::format("set location.catalog to rest, glue or hadoop; {}", kWarehouseHint));
    return std::nullopt;
  }

  /// Adds the members of `fallback` that `properties` lacks.
  void AddMissing(Properties& properties, const Node& fallback, bool are_needed) {
    for (const Node& member : reader_.Members(fallback)) {
      if (properties.contains(member.key)) continue;
      properties.emplace(member.key, reader_.Text(member, are_needed));
    }
  }

  [[nodiscard]] bool needed() const { return reader_.opens_target(); }

  SettingsReader& reader_;
  const Node& expose_;
  const Node& binding_;
  const Node& location_;
  const Node& parameters_;
  const Node& own_;
  const Node& flink_;
};

void WarnNotEnforced(SettingsReader& reader, const Node& expose) {
  reader.WarnNotEnforced(expose, {"policy"});
  reader.WarnNotEnforced(expose["contract"], {"dq", "quality"});
  reader.WarnNotEnforced(expose["binding"], {"governance", "encryption"});
}

}  // namespace

std::optional<SinkSpec> ReadExpose(SettingsReader& reader, const Node& expose,
                                   const Node& parameters) {
  const Node& contract = expose["contract"];
  WarnNotEnforced(reader, expose);
  if (contract["schema"].items().empty() && reader.IsIntact(contract, {"schema"})) {
    reader.AddError(contract, "missing-setting", "an output needs columns in 'schema'");
  }
  SinkSpec sink = BindingReader(reader, expose, parameters).Read();
  sink.name = expose["exposeId"].text;
  sink.fields = ReadColumns(reader, contract["schema"]).value_or(Schema());
  sink.location = expose.place();
  return sink.fields.empty() ? std::nullopt : std::optional(std::move(sink));
}

}  // namespace weir::fluid
