#include <fmt/format.h>

#include <string>
#include <variant>
#include <vector>

#include "weir/document/emit.h"
#include "weir/infer/draft.h"
#include "weir/infer/draft_writer.h"

namespace weir {
namespace {

std::string FluidName(const Type& type) {
  switch (type.kind) {
    case TypeKind::kStruct: return "struct";
    case TypeKind::kList: return "array";
    case TypeKind::kMap: return "map";
    case TypeKind::kUInt32: return "long";
    case TypeKind::kUInt64: return ToString(Type::Decimal(kUInt64Digits, 0));
    default: return ToString(type);
  }
}

std::vector<std::string> FluidType(const Type& type) {
  return {"type: " + YamlString(FluidName(type))};
}

void WriteParameters(const Draft& draft, DraftWriter& out) {
  const auto& kafka = std::get<KafkaSourceSpec>(draft.source.connector);
  const std::optional<RegistrySpec>& registry = draft.source.registry;
  out.Line("parameters:");
  out.Line("flink:");
  out.Setting("management", "none", "FLUID asks for this key where a build has no SQL.");
  if (kafka.bootstrap_servers.empty() && !registry) {
    out.Line("# source: { bootstrapServers: \"localhost:9092\" }");
  } else {
    out.Line("source:");
    if (kafka.bootstrap_servers.empty()) out.Line("# bootstrapServers: localhost:9092");
    out.OptionalSetting("bootstrapServers", kafka.bootstrap_servers);
    if (registry) out.Setting("schemaRegistryUrl", registry->url);
    out.Close();
  }
  out.Close();

  const bool has_login =
      registry && !(registry->username + registry->token + registry->ca_file).empty();
  if (has_login || !kafka.properties.empty() || out.has_source_path_settings()) {
    out.Line("weir:");
    if (!kafka.properties.empty()) {
      out.Line("kafka:");
      out.Settings("properties", kafka.properties);
      out.Close();
    }
    if (has_login) {
      out.Line("registry:");
      out.RegistryLogin();
      out.Close();
    }
    out.SourcePathSettings();
    out.Close();
  }
  out.Close();
}

void WriteBuild(const Draft& draft, DraftWriter& out) {
  out.Line("build:");
  out.Setting("id", "land");
  out.Setting("pattern", "embedded-logic");
  out.Setting("engine", "flink");
  out.Line(fmt::format("outputs: [{}]", YamlString(draft.name)));
  out.Line("execution: { trigger: { type: continuous } }");
  out.Line("properties:");
  out.Comment("What a record looks like. Fields that are not declared are skipped.");
  // A run with no brokers quotes this line in its error, remark and all.
  out.Line("stream:", draft.source_remark);
  out.Setting("kind", "kafka");
  out.Setting("topic", draft.source.topic);
  out.Setting("format",
              std::holds_alternative<AvroFormat>(draft.source.format) ? "avro-confluent" : "json");
  out.SourceFields("schema");
  out.Close();
  out.ExplodeMapping();
  out.Blank();
  WriteParameters(draft, out);
  out.Close(2);
}

void WriteExpose(const Draft& draft, DraftWriter& out) {
  out.Line("exposes:");
  out.Line("- exposeId: " + YamlString(draft.name));
  out.Open();
  out.Setting("kind", "table");
  out.Setting("version", "1.0.0");
  out.Line("binding:");
  out.Setting("platform", "local");
  out.Setting("format", "iceberg");
  out.Line("location:");
  out.TableAddress();
  out.Close(2);
  out.Line("contract:");
  out.Comment("The table's columns. Remove those that you do not need.");
  out.Columns("schema", draft.explosion ? draft.explosion->columns : draft.source.fields);
}

}  // namespace

bool FitsContract(const Draft& draft) {
  if (!std::holds_alternative<KafkaSourceSpec>(draft.source.connector)) return false;
  if (const auto* json = std::get_if<JsonFormat>(&draft.source.format)) return !json->confluent;
  const auto* avro = std::get_if<AvroFormat>(&draft.source.format);
  return avro != nullptr && avro->confluent;
}

std::string WriteContract(const Draft& draft) {
  DraftWriter out(draft, {.type = FluidType, .element_key = "element"});
  out.Heading();
  out.Setting("fluidVersion", "0.7.7");
  out.Setting("kind", "DataProduct");
  out.Setting("id", draft.name, "The table stores its positions under this and the build's id.");
  out.Setting("name", draft.name);
  out.Line("metadata:");
  out.Line("owner: { team: data }", "Name your team.");
  out.Close();
  out.Blank();
  WriteBuild(draft, out);
  out.Blank();
  WriteExpose(draft, out);
  return out.Finish();
}

}  // namespace weir
