#include "weir/dialect/pipeline/source.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "weir/dialect/addresses.h"
#include "weir/dialect/fluid/schema_check.h"
#include "weir/dialect/fluid/stream.h"
#include "weir/dialect/pipeline/endpoint.h"
#include "weir/dialect/pipeline/fluss.h"
#include "weir/dialect/pipeline/options.h"
#include "weir/model/format_traits.h"

namespace weir::pipeline_file {
namespace {

class SourceReader {
 public:
  SourceReader(SettingsReader& reader, const Node& root)
      : reader_(reader),
        root_(root),
        source_(root["source"]),
        schema_(FindSchema(reader, source_)) {}

  SourceSection Read() && {
    reader_.CheckKeys(source_, {"kafka", "file", "fluss", "schema", "registry", "envelope", "key",
                                "metadata", "timestamp_units", "source_names"});
    const std::optional<Connector> connector =
        FindConnector(reader_, source_, {"kafka", "file", "fluss"});
    const Medium medium = connector ? connector->medium : Medium::kKafka;
    if (!source_["schema"].exists() && !source_["fluss"].exists() &&
        reader_.IsIntact(source_, {"schema"})) {
      reader_.Blame(source_,
                    {.code = "missing-setting",
                     .message = "the source needs 'schema'",
                     .location = source_.place(),
                     .hint = "give a schema object, or the path of a file that holds one"});
    }
    reader_.RequireObject(schema_);
    SchemaObject schema = ReadSchemaObject(reader_, schema_, {Side::kSource, medium});
    // Fields are inferred from what the file names, whichever command needs them.
    is_opened_ = reader_.opens_source() || (schema.inferred && !reader_.is_offline());

    spec_.format = schema.format;
    spec_.envelope = ReadEndpointEnvelope(reader_, source_, medium, schema);
    spec_.primary_key = std::move(schema.primary_key);
    spec_.location = source_.place();
    spec_.fields = std::move(schema.fields);
    const bool asks_for_key = medium == Medium::kFluss && ReadFluss(schema.inferred);
    if (medium == Medium::kFile) ReadFile();
    if (connector && medium == Medium::kKafka) ReadKafka();
    const bool columns_are_sound = ReadKeyAndMetadata(medium);
    if (!columns_are_sound) spec_.fields.clear();
    const bool uses_registry = ReadSourceRegistry(schema.inferred && medium == Medium::kKafka);
    return {.spec = std::move(spec_),
            .inferred = schema.inferred && columns_are_sound,
            .asks_for_key = asks_for_key,
            .uses_registry = uses_registry,
            .bad_data = schema.bad_data,
            .schema = &schema_};
  }

 private:
  void ReadKafka() {
    const Node& node = source_["kafka"];
    const bool needed = reader_.opens_source();
    reader_.CheckKeys(
        node, {"bootstrap_servers", "topic", "group_id", "start", "properties", "key", "metadata"});
    KafkaSourceSpec kafka{
        .bootstrap_servers = reader_.overrides().input
                                 ? reader_.Text(node["bootstrap_servers"], needed)
                                 : reader_.Require(node, "bootstrap_servers", needed,
                                                   "add it, or read a file with --input"),
        .topic = ReadTopic(reader_, node, is_opened_),
        .group_id = reader_.Text(node["group_id"], needed),
        .properties = reader_.ReadProperties(node["properties"], needed)};
    spec_.start = ReadKafkaStart(reader_, node, !kafka.group_id.empty(), "source.kafka.group_id")
                      .value_or(Start());
    spec_.topic = kafka.topic;
    spec_.connector = std::move(kafka);
  }

  void ReadFile() {
    const Node& node = source_["file"];
    reader_.CheckKeys(node, {"path", "properties"});
    const std::string path = reader_.Require(node, "path", is_opened_);
    spec_.connector =
        FileSourceSpec{.path = path == "-" ? path : ResolveFilePath(reader_, node["path"], path),
                       .properties = reader_.ReadProperties(node["properties"], is_opened_)};
    spec_.topic = path;
  }

  /// Returns whether the cluster is to be asked about the table.
  bool ReadFluss(bool inferred) {
    const bool asks = !reader_.is_offline() && (inferred || !reader_.overrides().input);
    ReadFlussSource(reader_, source_["fluss"], asks, spec_);
    // Until the cluster says more, the file is taken at its word.
    spec_.yields_changes = !spec_.primary_key.empty();
    return asks;
  }

  /// The setting `key` of a FLUID stream, which may be in `source` or in its `kafka`.
  const Node& FindStreamSetting(std::string_view key) {
    const Node& inner = source_["kafka"][key];
    const Node& outer = source_[key];
    if (inner.exists()) {
      reader_.AddError(outer, "conflicting-settings",
                       fmt::format("'{}' is in source.kafka already", key), "remove one of them");
    }
    std::vector<const Node*> way = {&root_, &source_};
    if (inner.exists()) way.push_back(&source_["kafka"]);
    const Node& setting = inner.exists() ? inner : outer;
    way.push_back(&setting);
    // FLUID has no name for a Protobuf key.
    const Node& format = setting["format"];
    const bool is_protobuf = format.text == "protobuf" || format.text == "protobuf-confluent";
    fluid::CheckAgainstDefinition(reader_, way, {"streamSource", "properties", key},
                                  is_protobuf ? &format : nullptr);
    return setting;
  }

  /// Returns whether all their columns are sound.
  bool ReadKeyAndMetadata(Medium medium) {
    const Node& key = FindStreamSetting("key");
    const Node& metadata = FindStreamSetting("metadata");
    if (medium == Medium::kFile) {
      reader_.AddError(key, "conflicting-settings", "the records of a file have no key",
                       "remove 'key'");
    } else if (medium == Medium::kFluss) {
      reader_.AddError(key, "conflicting-settings", "a Fluss table's key is among its columns",
                       "remove 'key'");
      CheckFlussMetadata(reader_, metadata);
    }
    spec_.key = fluid::ReadStreamKey(reader_, key);
    spec_.metadata = fluid::ReadStreamMetadata(reader_, metadata);
    key_format_ = &key["format"];
    return key.exists() == spec_.key.has_value() && !reader_.IsBlamed(metadata) &&
           metadata.items().size() == spec_.metadata.size();
  }

  /// Returns whether the source has a use for it.
  bool ReadSourceRegistry(bool infers_from_subject) {
    const bool asks_for_fields = infers_from_subject && !HasOwnSchema(spec_.format);
    const bool key_needs_it = spec_.key && NeedsRegistry(spec_.key->format, Side::kSource);
    const bool is_used = asks_for_fields || key_needs_it || FramingOf(spec_.format);
    spec_.registry = ReadRegistry(reader_, source_["registry"], is_used && is_opened_);
    if (spec_.registry) return is_used;
    const bool is_read = !reader_.overrides().input;
    if (is_read && NeedsRegistry(spec_.format, Side::kSource)) {
      ReportNoRegistry(reader_, source_, Option(schema_, "format"));
    } else if (asks_for_fields && reader_.IsIntact(source_, {"registry", "kafka"})) {
      const Node& inferred = Option(schema_, "inferred");
      reader_.AddError(inferred, "missing-setting", "there is no schema to infer the fields from",
                       "set source.registry.url, give the format a schema, or list the fields");
    } else if (is_read && key_needs_it) {
      ReportNoRegistry(reader_, source_, *key_format_);
    }
    return is_used;
  }

  SettingsReader& reader_;
  const Node& root_;
  const Node& source_;
  const Node& schema_;
  const Node* key_format_ = nullptr;
  bool is_opened_ = false;
  SourceSpec spec_;
};

}  // namespace

SourceSection ReadSource(SettingsReader& reader, const Node& root) {
  return SourceReader(reader, root).Read();
}

}  // namespace weir::pipeline_file
