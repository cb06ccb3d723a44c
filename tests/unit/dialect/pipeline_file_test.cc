#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "dialect/loading.h"
#include "support/matchers.h"
#include "weir/model/format_traits.h"

namespace weir {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;
using testing::SizeIs;

using Settings = std::vector<std::string>;

const std::string kFile = R"(
weir: 1
name: shop/payments
source:
  kafka: {bootstrap_servers: b, topic: in, properties: {client.id: c}}
  schema:
    format: {json: {}}
    fields: [{field_name: id, field_type: {type: {primitive: Int64}}, nullable: false}]
sink:
  console: {}
)";
const std::string kFormat = "source.schema.format=";
const std::string kFields = "source.schema.fields=";
const std::string kRegistry = "source.registry.url=http://registry";
const std::string kFromFile = "source={file: {path: in}, schema: {format: rawString}}";
const std::string kInferred =
    "source.schema={format: {avro: {confluentSchemaRegistry: true}}, "
    "inferred: true}";
const std::string kToTopic = "sink={kafka: {bootstrap_servers: s, topic: out}}";
const std::string kToFile = "sink={file: {path: out}}";
const std::string kFromFluss = "source={fluss: {bootstrap_servers: 'f:1', database: d, table: t}}";
const std::string kToFluss = "sink={fluss: {bootstrap_servers: 'f:1', database: d, table: t}}";
const std::string kToTable =
    "sink={iceberg: {catalog: hadoop, warehouse: lake, database: d, table: t}}";

Loaded Load(Settings settings, Overrides flags = {}, Needs needs = kRun,
            const FieldInference& infer = {}) {
  flags.assignments = std::move(settings);
  return LoadText(kFile, flags, needs, infer);
}

Result<Job> TryLoad(const Overrides& flags, const FieldInference& infer = {}) {
  Diagnostics diagnostics;
  return LoadJob(TextFixture(kFile).path(), flags, kRun, infer, diagnostics);
}

Field FieldOfType(const std::string& type, const std::string& format = "json") {
  const Loaded loaded =
      Load({kFormat + format,
            fmt::format("{}[{{field_name: a-b, field_type: {{type: {}}}}}]", kFields, type)});
  EXPECT_THAT(loaded.errors, IsEmpty()) << type;
  return loaded.source().fields.at(0);
}

TEST(PipelineFile, HasDefaults) {
  const Loaded loaded = Load({});
  EXPECT_THAT(loaded.errors, IsEmpty());
  EXPECT_THAT(loaded.warnings, IsEmpty());
  const Pipeline& pipeline = loaded.job.at(0);
  EXPECT_EQ(pipeline.id, "shop/payments");
  EXPECT_EQ(pipeline.settings.state_folder, ".weir/shop%2Fpayments");
  EXPECT_EQ(pipeline.settings.commit_interval, std::chrono::seconds(1));
  EXPECT_TRUE(pipeline.sink.inferred);
  EXPECT_EQ(Load({"name=.."}).job.at(0).settings.state_folder, ".weir/%2E.");
  EXPECT_EQ(Load({kToFile}).job.at(0).settings.commit_interval, std::chrono::seconds(10));
}

TEST(PipelineFile, ASinkHasAFormatUnasked) {
  const std::pair<std::string, std::string> cases[] = {
      {kToTable, "Parquet"},
      {kToFile, "Parquet"},
      {kToTopic, "JSON"},
      {"sink={file: {path: a.ndjson}}", "JSON"},
      {"sink={file: {path: 's3://b/a.avro'}}", "Avro"},
      {"sink={file: {path: a.txt}}", "raw text"}};
  for (const auto& [sink, format] : cases) {
    EXPECT_EQ(DescribeFormat(Load({sink}).sink().format), format) << sink;
  }
}

TEST(SchemaObject, HasEveryType) {
  const std::pair<std::string, std::string> types[] = {
      {"{primitive: Int32}", "int"},
      {"{primitive: UInt32}", "uint32"},
      {"{primitive: UInt64}", "uint64"},
      {"{primitive: F32}", "float"},
      {"{primitive: F64}", "double"},
      {"{primitive: Bool}", "boolean"},
      {"{primitive: String}", "string"},
      {"{primitive: Bytes}", "binary"},
      {"{primitive: Date32}", "date"},
      {"{primitive: Json}", "json"},
      {"{decimal: {precision: 9, scale: 2}}", "decimal(9,2)"},
      {"{list: {name: x, type: int32}}", "array<int>"},
  };
  for (const auto& [type, expected] : types) EXPECT_EQ(ToString(FieldOfType(type).type), expected);
  EXPECT_EQ(FieldOfType("{map: {key: {primitive: Utf8}, value: {primitive: Bool}}}").type,
            Type::Map({.required = true}, {.type = Type::Of(TypeKind::kBoolean)}));
}

TEST(SchemaObject, ATimestampCountsItsOwnUnit) {
  using enum EpochUnit;
  const std::string millis = "{json: {timestampFormat: unix_millis}}";
  const std::tuple<std::string, std::string, Type, EpochUnit> cases[] = {
      {"{primitive: UnixMillis}", "json", Type::Timestamp(3, false), kMillis},
      {"{primitive: UnixMicros}", millis, Type::Timestamp(6, false), kMicros},
      {"{primitive: UnixNanos}", "json", Type::Timestamp(9, false), kNanos},
      {"{primitive: DateTime}", "json", Type::Timestamp(6, false), kMicros},
      {"{primitive: DateTime}", millis, Type::Timestamp(6, false), kMillis},
      {"{timestamp: {unit: second, zone: UTC}}", "json", Type::Timestamp(0, true), kSeconds}};
  for (const auto& [written, format, type, unit] : cases) {
    const Field field = FieldOfType(written, format);
    EXPECT_EQ(field.type, type) << written;
    EXPECT_EQ(field.epoch_unit, unit) << written;
  }
  const Loaded loaded =
      Load({kFields + "[{name: at, type: timestamp}]", "source.timestamp_units.at=seconds"});
  EXPECT_EQ(loaded.source().fields.at(0).epoch_unit, kSeconds);
}

TEST(SchemaObject, TakesSchemasInEveryForm) {
  const auto protobuf = [](const std::string& value) {
    const Loaded loaded = Load({kFormat + "{protobuf: {compiledSchema: " + value + "}}"});
    return std::get<ProtobufFormat>(loaded.source().format);
  };
  EXPECT_EQ(protobuf("[10, 1, 255]").descriptor_set, "\n\x01\xff");
  EXPECT_EQ(protobuf("CgH/").descriptor_set, "\n\x01\xff");
  const TextFixture proto("", ".proto");
  EXPECT_EQ(protobuf(proto.path()).schema_path, proto.path());

  const Loaded avro =
      Load({kFormat + R"({avro: {readerSchema: {a: ["x\"\n", 0x10, null, True]}}})"});
  EXPECT_EQ(std::get<AvroFormat>(avro.source().format).reader_schema,
            R"({"a":["x\"\n",16,null,true]})");
}

TEST(SchemaObject, ParquetsOptionsReachFilesAndTables) {
  const auto codec = [](const std::string& options) {
    const Loaded loaded = Load({kToFile, "sink.schema.format.parquet=" + options});
    return std::get<ParquetFormat>(loaded.sink().format).codec;
  };
  EXPECT_EQ(codec("{}"), ParquetCodec::kUncompressed);
  EXPECT_EQ(codec("{compression: lz4}"), ParquetCodec::kLz4Raw);
  EXPECT_EQ(codec("{compression: lz4_raw}"), ParquetCodec::kLz4Raw);
  EXPECT_THAT(Load({kToTable, "sink.schema.format.parquet={}"}).table().table_properties,
              IsEmpty());
  EXPECT_THAT(Load({kToTable, "sink.schema.format.parquet={compression: gzip, rowGroupBytes: 9}"})
                  .table()
                  .table_properties,
              ElementsAre(Pair("write.parquet.compression-codec", "gzip"),
                          Pair("write.parquet.row-group-size-bytes", "9")));
}

TEST(SchemaObject, MayBeAFileThatErrorsPointInto) {
  const TextFixture schema("format: {jsno: {}}\n");
  Diagnostics diagnostics;
  const Overrides flags{.assignments = {"source.schema=" + schema.path()}};
  ASSERT_TRUE(LoadJob(TextFixture(kFile).path(), flags, kRun, {}, diagnostics));
  ASSERT_THAT(diagnostics.all(), SizeIs(1));
  EXPECT_EQ(ToString(diagnostics.all()[0].location), schema.path() + ":1:10");
}

TEST(PipelineFile, OneMistakeIsOneError) {
  struct Mistake {
    Settings settings;
    std::string code, text;
  };
  const std::string conflict = "conflicting-settings";
  const std::string confluent = "{confluentSchemaRegistry: true}";
  const Mistake mistakes[] = {
      {{"weir=2"}, "not-supported", "version"},
      {{"treads=2"}, "unknown-key", "did you mean 'threads'?"},
      {{"name=''"}, "missing-setting", "'name'"},
      {{"sink={}"}, "missing-setting", "one of"},
      {{"sink={consol: {}}"}, "unknown-key", "did you mean 'console'?"},
      {{"sink={file: }"}, "bad-setting", "must be an object"},
      {{"sink.file.path=a"}, conflict, "already"},
      {{"sink={file: {path: 'gs://a'}}"}, "not-supported", "'gs://a'"},
      {{kToTable, "sink.iceberg.partition_by=id"}, "bad-setting", "'partition_by'"},
      {{"sink={fluss: {bootstrap_servers: 'f:1', table: t}}"}, "missing-setting", "'database'"},
      {{"sink={fluss: {database: d, table: t}}"}, "missing-setting", "'bootstrap_servers'"},
      {{kToFluss, "sink.fluss.replicas=0"}, "bad-setting", "from 1"},
      {{kToFluss, "sink.envelope=debezium"}, conflict, "no envelope"},
      {{kToFluss, "sink.schema={format: json}"}, conflict, "no format"},
      {{kToFluss, "sink.schema={primary_keys: [id]}"}, conflict, "its own primary key"},
      {{kFromFluss, "source.fluss.start=group"}, "bad-setting", "use earliest"},
      {{kFromFluss, "source.fluss.poll_timeout=5"}, "bad-setting", "its unit"},
      {{kFromFluss, "source.fluss.columns=[]"}, "bad-setting", "no column"},
      {{kFromFluss, "source.fluss.columns=[a]", "source.schema={fields: [{name: a, type: bool}]}"},
       conflict,
       "lists the fields"},
      {{kFromFluss, "source.metadata=[{name: h, from: headers}]"}, conflict, "no 'headers'"},
      {{"source.kafka.topic=a,b"}, "bad-setting", "one topic"},
      {{"source.kafka.start=group"}, "missing-setting", "group_id"},
      {{"source.kafka.metadata=[{name: o, from: ofset}]"}, "schema-violation", "'offset'?"},
      {{"source.key={format: raw, schema: [{name: k, type: int}]}"}, "bad-column", "raw key"},
      {{"mapping.colums=[]"}, "schema-violation", "did you mean 'columns'?"},
      {{"source.schema=nowhere.yaml"}, "unreadable-file", "nowhere.yaml"},
      {{"source.schema={format: json}"}, "missing-setting", "inferred"},
      {{"source.schema={inferred: true}"}, "missing-setting", "'format'"},
      {{"source.schema.badData=Skip"}, "bad-setting", "Fail, Drop"},
      {{"source.schema.primary_keys=id"}, "bad-setting", "list of names"},
      {{"source.schema.framing={method: newline}"}, "not-supported", "'framing'"},
      {{kFields + "[{name: a, type: int46}]"}, "bad-type", "did you mean"},
      {{kFields + "[{name: a, type: int32}, {name: a, type: bool}]"}, "bad-column", "already"},
      {{kFields + "[{name: a, type: list}]"}, "bad-column", "'items'"},
      {{kFields + "[{type: bool}]"}, "bad-column", "name"},
      {{kFields + "[{field_name: a, field_typ: {}}]"}, "unknown-key", "'field_type'?"},
      {{kFields + "[{name: a, type: decimal128, precision: 2, scale: 3}]"},
       "bad-setting",
       "0 to 2"},
      {{kFields + "[{name: a, type: timestamp, zone: CET}]"}, "bad-setting", "UTC"},
      {{kFormat + "{json: {}, avro: {}}"}, "bad-setting", "exactly one"},
      {{kFormat + "{json: {debezum: true}}"}, "unknown-key", "did you mean 'debezium'?"},
      {{kFormat + "{json: {type: avro}}"}, "unknown-key", "'type'"},
      {{kFormat + "{json: {debezium: yes}}"}, "bad-setting", "true or false"},
      {{kFormat + "{json: {includeSchema: true, include_schema: true}}"},
       "duplicate-key",
       "spelling"},
      {{kFormat + "{type: json, compression: gzip}"}, "not-supported", "'gzip'"},
      {{kFormat + "{json: {includeSchema: true, confluentSchemaRegistry: true}}"},
       conflict,
       "exclude"},
      {{kFormat + "{json: {unstructured: true}}"}, "bad-column", "type Json"},
      {{kFormat + "rawBytes"}, "bad-column", "type Bytes"},
      {{kFormat + "parquet"}, conflict, "Kafka"},
      {{kFormat + "{avro: " + confluent + "}"}, "missing-setting", "source.registry.url"},
      {{kFormat + "{protobuf: {compiledSchema: none.proto}}"}, "bad-setting", "none.proto"},
      {{kFormat + "{protobuf: {compiledSchema: [256]}}"}, "bad-setting", "no byte"},
      {{kFromFile, "source.envelope=debezium"}, conflict, "envelope"},
      {{"sink.schema.format=parquet"}, conflict, "console"},
      {{kToTable, "sink.schema.format=avro"}, conflict, "Iceberg"},
      {{kToFile, "sink.schema.format.avro=" + confluent}, conflict, "files"},
      {{kToTopic, "sink.schema.format.json=" + confluent}, "missing-setting", "sink.registry.url"},
      {{kToTopic, "sink.kafka.key.format=avro-confluent"}, "missing-setting", "registry"},
      {{"dead_letter=d", "bad_data=fail"}, conflict, "dead_letter"},
      {{"dead_letter=d", "source.schema.bad_data={Fail: {}}"}, conflict, "dead_letter"},
      {{"dead_letter=kafka:in"}, "bad-dead-letter", "source"},
      {{"dead_letter=iceberg:a.b"}, "bad-dead-letter", "catalog"},
      {{kToFile, "dead_letter=./out/"}, "bad-dead-letter", "target"},
  };
  for (const auto& [settings, code, text] : mistakes) {
    EXPECT_THAT(Load(settings).errors, IsOnly(code, text)) << settings.back();
  }
}

TEST(PipelineFile, ReportsEveryMistakeAtOnce) {
  EXPECT_THAT(Load({"treads=2", kFields + "[{name: a, type: x}, {name: b, type: y}]", "sink={}",
                    "mapping.explode=1", "commit_interval=1"})
                  .errors,
              SizeIs(6));
}

TEST(PipelineFile, WarnsOfWhatHasNoEffect) {
  const std::pair<Settings, std::string> cases[] = {
      {{kRegistry}, "'registry'"},
      {{"sink.registry.url=http://registry"}, "'registry'"},
      {{"sink.schema.bad_data=Drop"}, "'bad_data'"},
      {{"sink.schema.format.json.schemaId=1"}, "'schemaId'"},
      {{kFormat + "{json: {confluentSchemaRegistry: true, schemaId: 1}}"}, "'schemaId'"},
      {{kFormat + "{avro: {compression: zstd}}"}, "'compression'"},
  };
  for (const auto& [settings, name] : cases) {
    const Loaded loaded = Load(settings);
    EXPECT_THAT(loaded.errors, IsEmpty()) << settings.back();
    EXPECT_THAT(loaded.warnings, IsOnly("no-effect", name)) << settings.back();
  }
}

TEST(PipelineFile, OnlyWhatAsksTheRegistryGetsIt) {
  const std::string json = "sink.schema.format.json={confluentSchemaRegistry: true";
  const Loaded loaded = Load({kRegistry, kToTopic, json + "}"});
  EXPECT_THAT(loaded.warnings, IsEmpty());
  EXPECT_FALSE(loaded.source().registry);
  EXPECT_EQ(loaded.sink().registry->url, "http://registry");
  EXPECT_THAT(Load({kToTopic, json + ", schemaId: 7}"}).errors, IsEmpty());
}

TEST(PipelineFile, InputIsPlainLines) {
  const auto lines = [](const std::string& schema, const std::string& envelope = "none") {
    const Loaded loaded = Load({"source.schema.format=" + schema, "source.envelope=" + envelope,
                                envelope == "none" ? kFields + "[]" : "name=n"},
                               {.input = "in.jsonl"});
    EXPECT_THAT(loaded.errors, IsEmpty());
    return DescribeFormat(loaded.source().format, loaded.source().envelope);
  };
  EXPECT_EQ(lines("{avro: {confluentSchemaRegistry: true}}", "debezium"),
            "Debezium events in JSON");
  EXPECT_EQ(lines("{protobuf: {intoUnstructuredJson: true}}"), "unstructured JSON");
  EXPECT_EQ(lines("rawString"), "raw text");
}

TEST(PipelineFile, AWarehouseStandsInForAnySink) {
  const Loaded loaded = Load({kToTopic, "sink.envelope=debezium"}, {.warehouse = "lake"});
  EXPECT_EQ(loaded.table().database + "." + loaded.table().table, "default.shop%2Fpayments");
  EXPECT_EQ(DescribeFormat(loaded.sink().format, loaded.sink().envelope), "Parquet");
  EXPECT_TRUE(loaded.sink().stand_in);
}

TEST(DeadLetters, AreReachedAsTheSourceAndTheSinkAre) {
  const auto target = [](Settings settings, Overrides flags) {
    const Pipeline pipeline = Load(std::move(settings), std::move(flags)).job.at(0);
    EXPECT_EQ(pipeline.settings.bad_data, BadData::kDrop);
    return pipeline.dead_letter.value().connector;
  };
  const auto topic = std::get<KafkaSinkSpec>(target({kToTopic, "dead_letter=kafka:dead"}, {}));
  EXPECT_EQ(topic.bootstrap_servers + "/" + topic.topic, "b/dead");
  EXPECT_THAT(topic.properties, ElementsAre(Pair("client.id", "c")));
  EXPECT_EQ(std::get<KafkaSinkSpec>(target({kFromFile, kToTopic}, {.dead_letter = "kafka:dead"}))
                .bootstrap_servers,
            "s");
  const auto table = std::get<IcebergSinkSpec>(
      target({"bad_data=fail"}, {.warehouse = "here", .dead_letter = "iceberg:a.b.c"}));
  EXPECT_EQ(table.warehouse + "/" + table.database + "/" + table.table, "here/a.b/c");
  const auto folder = std::get<FileSinkSpec>(
      target({kToFile, "sink.file.properties={s3.region: r}", "dead_letter=s3://b/dead"}, {}));
  EXPECT_THAT(folder.properties, ElementsAre(Pair("s3.region", "r")));
}

TEST(DeadLetters, YieldToAFailOfAHigherRank) {
  const Pipeline pipeline = Load({"dead_letter=d"}, {.bad_data = BadData::kFail}).job.at(0);
  EXPECT_EQ(pipeline.settings.bad_data, BadData::kFail);
  EXPECT_FALSE(pipeline.dead_letter);
  EXPECT_THAT(TryLoad({.bad_data = BadData::kFail, .dead_letter = "d"}),
              FailsWith("usage", "exclude"));
  EXPECT_THAT(TryLoad({.dead_letter = "http://a"}), FailsWith("bad-dead-letter", "'http://a'"));
}

TEST(InferredSource, TakesSourcePathsAndIsNotAskedOffline) {
  int questions = 0;
  const auto infer = [&](const SourceSpec& source) -> Result<SourceShape> {
    ++questions;
    EXPECT_TRUE(source.registry);
    return SourceShape{.fields = {{.name = "at", .type = Type::Timestamp(3, true)}}};
  };
  const Settings settings = {kInferred, kRegistry, "source.timestamp_units.at=seconds"};
  const Loaded offline = Load(settings, {}, {}, infer);
  EXPECT_THAT(offline.warnings, IsOnly("not-checked", "mapping"));
  EXPECT_EQ(questions, 0);
  const Loaded loaded = Load(settings, {.input = "in.jsonl"}, kRun, infer);
  EXPECT_EQ(loaded.source().fields.at(0).epoch_unit, EpochUnit::kSeconds);
  EXPECT_FALSE(loaded.source().registry);
}

TEST(InferredSource, AnOutageIsNoFaultOfTheFile) {
  const auto down = [](const SourceSpec&) -> Result<SourceShape> {
    return Fail(ErrorKind::kUnavailable, "down", "it is down");
  };
  EXPECT_THAT(TryLoad({.assignments = {kInferred, kRegistry}}, down), FailsWith("down", "down"));
}

}  // namespace
}  // namespace weir
