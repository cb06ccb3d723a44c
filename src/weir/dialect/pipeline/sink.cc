#include "weir/dialect/pipeline/sink.h"

#include <fmt/format.h>

#include <utility>

#include "weir/base/text.h"
#include "weir/dialect/addresses.h"
#include "weir/dialect/iceberg_address.h"
#include "weir/dialect/iceberg_settings.h"
#include "weir/dialect/pipeline/endpoint.h"
#include "weir/dialect/pipeline/fluss.h"
#include "weir/dialect/pipeline/options.h"
#include "weir/dialect/run_settings.h"
#include "weir/model/file_format.h"
#include "weir/model/format_traits.h"

namespace weir::pipeline_file {
namespace {

class SinkReader {
 public:
  SinkReader(SettingsReader& reader, const Node& root, const std::string& name)
      : reader_(reader),
        root_(root),
        sink_(root["sink"]),
        schema_(FindSchema(reader, sink_)),
        spec_{.name = name, .location = sink_.place()} {}

  SinkSection Read() && {
    reader_.CheckKeys(
        sink_, {"iceberg", "file", "kafka", "fluss", "console", "schema", "registry", "envelope"});
    const std::optional<Connector> connector =
        FindConnector(reader_, sink_, {"iceberg", "file", "kafka", "fluss", "console"});
    if (!connector) return {.uses_source_registry = true};

    const Format default_format = ReadConnector(*connector);
    SchemaObject schema =
        ReadSchemaObject(reader_, schema_, {Side::kSink, connector->medium}, default_format);
    spec_.format = schema.format;
    spec_.envelope = ReadEndpointEnvelope(reader_, sink_, connector->medium, schema);
    spec_.fields = schema.fields;
    for (Field& field : spec_.fields) {
      // The one field of a format that the path implies is written nowhere.
      if (field.location.file.empty()) field.location = spec_.location;
    }
    spec_.inferred = schema.inferred;
    spec_.primary_key = schema.primary_key;
    const bool uses_source_registry = ReadSinkRegistry();
    if (reader_.overrides().warehouse) StandIn();
    if (auto* table = std::get_if<IcebergSinkSpec>(&spec_.connector)) {
      ReadIcebergSettings(reader_, sink_["iceberg"], *table);
      AddTableProperties(schema.table_properties, *table);
    }

    if (!schema.is_sound() || !reader_.IsIntact(sink_, {"schema", "envelope"}) || !key_is_sound_) {
      return {.uses_source_registry = uses_source_registry};
    }
    return {.spec = std::move(spec_), .uses_source_registry = uses_source_registry};
  }

 private:
  [[nodiscard]] bool needed() const { return reader_.opens_target(); }

  /// Returns the format that it writes unasked.
  Format ReadConnector(const Connector& connector) {
    const Node& node = *connector.settings;
    switch (connector.medium) {
      case Medium::kIceberg: ReadIceberg(node); return ParquetFormat();
      case Medium::kFile: return ReadFile(node);
      case Medium::kKafka: ReadKafka(node); return JsonFormat();
      case Medium::kFluss: ReadFluss(node); return JsonFormat();
      case Medium::kConsole:
        reader_.CheckKeys(node, {});
        spec_.connector = ConsoleSinkSpec();
        return JsonFormat();
    }
    std::unreachable();
  }

  void ReadIceberg(const Node& node) {
    reader_.CheckKeys(node, {"catalog", "uri", "warehouse", "region", "account", "database",
                             "table", "location", "table_properties", "catalog_properties",
                             "partition_by", "deletes", "evolve", "upkeep"});
    if (reader_.overrides().warehouse) return;
    const std::optional<CatalogType> catalog = ReadCatalogType(reader_, node);
    if (catalog == CatalogType::kHadoop) reader_.WarnNoEffect(node["uri"], "on a Hadoop catalog");
    if (catalog && catalog != CatalogType::kGlue) {
      for (const char* key : {"region", "account"}) reader_.WarnNoEffect(node[key], "outside Glue");
    }
    spec_.connector = ReadIcebergTable(reader_, catalog, node, node);
  }

  Format ReadFile(const Node& node) {
    reader_.CheckKeys(node, {"path", "properties"});
    const std::string path = reader_.Require(node, "path", needed());
    if (path == "-") {
      reader_.AddError(node["path"], "bad-setting", "a file sink cannot write to '-'",
                       "the sink console: {} writes to standard output");
    }
    spec_.connector =
        FileSinkSpec{.path = ResolveFilePath(reader_, node["path"], path),
                     .properties = reader_.ReadProperties(node["properties"], needed())};
    return FormatOfPath(path).value_or(ParquetFormat());
  }

  void ReadKafka(const Node& node) {
    reader_.CheckKeys(node, {"bootstrap_servers", "topic", "properties", "key"});
    spec_.connector =
        KafkaSinkSpec{.bootstrap_servers = reader_.Require(node, "bootstrap_servers", needed()),
                      .topic = ReadTopic(reader_, node, needed()),
                      .properties = reader_.ReadProperties(node["properties"], needed()),
                      .key = ReadKey(node["key"])};
  }

  void ReadFluss(const Node& node) {
    spec_.connector = ReadFlussSink(reader_, node, needed());
    reader_.AddError(Option(schema_, "primary_keys"), "conflicting-settings",
                     "a Fluss table is written by its own primary key", "remove 'primary_keys'");
  }

  std::optional<KafkaKeySpec> ReadKey(const Node& node) {
    if (!node.exists()) return std::nullopt;
    reader_.RequireObject(node);
    reader_.CheckKeys(node, {"format", "columns"});
    KafkaKeySpec key{
        .format = reader_
                      .Parsed(node["format"], true, FormatNamed,
                              "use raw, json, avro, protobuf, avro-confluent or json-confluent")
                      .value_or(JsonFormat()),
        .columns = reader_.ReadNames(node["columns"])};
    key_is_sound_ = reader_.IsIntact(node, {"format", "columns"});
    return key;
  }

  /// Returns whether it takes the source's.
  bool ReadSinkRegistry() {
    const auto* kafka = std::get_if<KafkaSinkSpec>(&spec_.connector);
    const bool value_needs_it = NeedsRegistry(spec_.format, Side::kSink);
    const bool key_needs_it =
        kafka != nullptr && kafka->key && NeedsRegistry(kafka->key->format, Side::kSink);
    const Node& own = sink_["registry"];
    // JSON's schemaId needs no registry, and is checked against one that the sink names.
    const bool value_uses_it = value_needs_it || (own.exists() && FramingOf(spec_.format));
    if (!value_uses_it && !key_needs_it) {
      ReadRegistry(reader_, own, false);
      reader_.WarnNoEffect(own, "on a sink whose formats ask no registry");
      return false;
    }
    spec_.registry =
        ReadRegistry(reader_, own.exists() ? own : root_["source"]["registry"], needed());
    if (!spec_.registry && !reader_.overrides().warehouse) {
      ReportNoRegistry(
          reader_, sink_,
          value_needs_it ? Option(schema_, "format") : sink_["kafka"]["key"]["format"]);
    }
    return !own.exists();
  }

  void StandIn() {
    const Node& table = sink_["iceberg"];
    const Node& address = sink_["fluss"].exists() ? sink_["fluss"] : table;
    ReplaceWithStandIn(ReadStandInTable(reader_, address, table, FolderName(spec_.name)), spec_);
  }

  void AddTableProperties(const Properties& properties, IcebergSinkSpec& table) {
    for (const auto& [name, value] : properties) {
      const std::string& kept = table.table_properties.emplace(name, value).first->second;
      if (Lowercase(kept) == value) continue;
      reader_.AddError(sink_["iceberg"]["table_properties"][name], "conflicting-settings",
                       fmt::format("'{}' is {}, but the format says {}", name, Quoted(kept), value),
                       "remove one of the two");
    }
  }

  SettingsReader& reader_;
  const Node& root_;
  const Node& sink_;
  const Node& schema_;
  SinkSpec spec_;
  bool key_is_sound_ = true;
};

}  // namespace

SinkSection ReadSink(SettingsReader& reader, const Node& root, const std::string& name) {
  return SinkReader(reader, root, name).Read();
}

}  // namespace weir::pipeline_file
