#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <ranges>
#include <string>
#include <variant>
#include <vector>

#include "weir/document/emit.h"
#include "weir/infer/draft.h"
#include "weir/infer/draft_writer.h"
#include "weir/model/format_traits.h"

namespace weir {
namespace {

/// The coarsest that has the type's digits.
std::string UnitOf(const Type& type) {
  constexpr std::array kUnits = {"second", "millisecond", "microsecond", "nanosecond"};
  return fmt::format("unit: {}", kUnits[static_cast<std::size_t>((type.precision + 2) / 3)]);
}

std::vector<std::string> PipelineType(const Type& type) {
  switch (type.kind) {
    case TypeKind::kBoolean: return {"type: bool"};
    case TypeKind::kInt8: return {"type: int8"};
    case TypeKind::kInt16: return {"type: int16"};
    case TypeKind::kInt32: return {"type: int32"};
    case TypeKind::kInt64: return {"type: int64"};
    case TypeKind::kFloat: return {"type: float32"};
    case TypeKind::kDouble: return {"type: float64"};
    case TypeKind::kDate: return {"type: date32"};
    case TypeKind::kStruct: return {"type: struct"};
    case TypeKind::kList: return {"type: list"};
    case TypeKind::kMap: return {"type: map"};
    case TypeKind::kTime: return {"type: time", UnitOf(type)};
    case TypeKind::kTimestamp:
      if (type.zoned) return {"type: timestamp", UnitOf(type), "zone: UTC"};
      return {"type: timestamp", UnitOf(type)};
    case TypeKind::kDecimal:
      return {"type: decimal", fmt::format("precision: {}", type.precision),
              fmt::format("scale: {}", type.scale)};
    default: return {"type: " + ToString(Type::Of(type.kind))};
  }
}

void WriteConnector(const Draft& draft, DraftWriter& out) {
  if (const auto* kafka = std::get_if<KafkaSourceSpec>(&draft.source.connector)) {
    out.Line("kafka:");
    if (kafka->bootstrap_servers.empty()) {
      out.Setting("bootstrap_servers", "localhost:9092", "Name your brokers.");
    }
    out.OptionalSetting("bootstrap_servers", kafka->bootstrap_servers);
    out.Setting("topic", draft.source.topic);
    out.Settings("properties", kafka->properties);
  } else if (const auto* fluss = std::get_if<FlussSourceSpec>(&draft.source.connector)) {
    out.Line("fluss:");
    out.Setting("bootstrap_servers", fluss->client.bootstrap_servers);
    out.Setting("database", fluss->database);
    out.Setting("table", fluss->table);
    out.Settings("properties", draft.fluss_properties);
  } else {
    out.Line("file:", draft.source_remark);
    out.Setting("path", std::get<FileSourceSpec>(draft.source.connector).path);
  }
  out.Close();
}

void WriteFormat(const Format& format, DraftWriter& out) {
  const auto* avro = std::get_if<AvroFormat>(&format);
  const auto* protobuf = std::get_if<ProtobufFormat>(&format);
  if (avro != nullptr && avro->reader_schema.empty()) {
    out.Line("format: { avro: {} }");
    return;
  }
  out.Line("format:");
  out.Line(avro != nullptr ? "avro:" : protobuf != nullptr ? "protobuf:" : "json:");
  if (FramingOf(format)) out.Line("confluentSchemaRegistry: true");
  if (avro != nullptr) {
    if (avro->raw_datums) out.Line("rawDatums: true", "Each record is a datum, with no header.");
    out.JsonSetting("readerSchema", avro->reader_schema);
  }
  if (protobuf != nullptr) {
    out.OptionalSetting("compiledSchema", protobuf->schema_path);
    out.Setting("messageName", protobuf->message_name);
    if (protobuf->length_delimited) {
      out.Line("lengthDelimited: true", "Each message follows its length, a varint.");
    }
  }
  out.Close(2);
}

void WriteSource(const Draft& draft, DraftWriter& out) {
  const SourceSpec& source = draft.source;
  out.Line("source:");
  WriteConnector(draft, out);
  if (source.registry) {
    out.Line("registry:");
    out.Setting("url", source.registry->url);
    out.RegistryLogin();
    out.Close();
  }
  out.Line("schema:");
  if (!std::holds_alternative<FlussSourceSpec>(source.connector)) WriteFormat(source.format, out);
  out.Comment("Fields that are not declared are skipped.");
  out.SourceFields("fields");
  if (!source.primary_key.empty()) {
    out.Line(fmt::format("primary_keys: [{}]",
                         fmt::join(source.primary_key | std::views::transform(YamlString), ", ")));
  }
  out.Close();
  out.SourcePathSettings();
  out.Close();
}

/// A changelog whose key no Iceberg table can have.
bool LandsAsEvents(const Draft& draft) {
  return std::ranges::any_of(draft.source.fields, [&](const Field& field) {
    return field.type.is_floating() && std::ranges::contains(draft.source.primary_key, field.name);
  });
}

void WriteSink(const Draft& draft, DraftWriter& out) {
  if (LandsAsEvents(draft)) {
    out.Comment(
        "Iceberg allows no float or double in a primary key. So each change lands as a "
        "Debezium event, {before, after, op}, in files of JSON lines.");
    out.Line("sink:");
    out.Line(fmt::format("file: {{ path: {} }}", YamlString(TargetPath(draft))));
    out.Setting("envelope", "debezium");
    out.Line("schema: { format: { json: {} }, inferred: true }");
    return;
  }
  if (draft.source.is_changelog()) {
    out.Comment("The table takes the source's primary key, and follows its updates and deletes.");
  }
  out.Line("sink:");
  out.Line("iceberg:");
  out.TableAddress();
  out.Close();
  if (!draft.explosion) return;
  out.Line("schema:");
  out.Line("format: { parquet: {} }");
  out.Columns("fields", draft.explosion->columns);
}

}  // namespace

std::string WritePipelineFile(const Draft& draft) {
  DraftWriter out(draft, {.type = PipelineType, .element_key = "items"});
  out.Heading();
  out.Line("#");
  out.Comment("This is a pipeline file, since a FLUID contract cannot name such a source.");
  out.Line("weir: 1");
  out.Setting("name", draft.name, "The target stores its positions under this name.");
  out.Blank();
  WriteSource(draft, out);
  out.ExplodeMapping();
  out.Blank();
  WriteSink(draft, out);
  return out.Finish();
}

std::string TargetPath(const Draft& draft) {
  return fmt::format("{}/{}/{}{}", kDraftWarehouse, draft.database, draft.name,
                     LandsAsEvents(draft) ? "_changes" : "");
}

}  // namespace weir
