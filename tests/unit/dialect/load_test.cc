#include "weir/dialect/load.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "dialect/loading.h"
#include "support/matchers.h"
#include "support/text_fixture.h"
#include "weir/base/secrets.h"

namespace weir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::SizeIs;

const std::string kSpec = "tests/fixtures/contracts/order_items.yaml";
const std::string kStream = "build.properties.stream";
const std::string kOwn = "build.properties.parameters.weir";
const std::string kFlink = "build.properties.parameters.flink";
const std::string kBinding = "exposes[0].binding";
const std::string kColumns = "exposes[0].contract.schema";
const std::string kHead =
    "fluidVersion: '0.7.7'\nkind: DataProduct\nid: shop\nname: Shop\nmetadata: {owner: {team: "
    "a}}\n";

/// The specification's contract, with some settings changed.
Loaded LoadSpec(std::vector<std::string> assignments, Needs needs = {}) {
  return LoadFile(kSpec, {.assignments = std::move(assignments)}, needs);
}

TEST(Contract, TheSpecificationsTranslates) {
  const Loaded loaded = LoadSpec({}, kRun);
  EXPECT_THAT(loaded.errors, IsEmpty());
  EXPECT_THAT(loaded.warnings, IsEmpty());
  ASSERT_THAT(loaded.job, SizeIs(1));
  const Pipeline& pipeline = loaded.job[0];
  EXPECT_EQ(pipeline.id, "commerce.order_items/ingest-order-items");
  EXPECT_EQ(ToString(Type::Struct(pipeline.source.fields)),
            "struct<event_id: string not null, customer: struct<id: string>, "
            "items: array<struct<sku: string, price: decimal(18,2)>>>");
  EXPECT_EQ(pipeline.source.metadata.at(0).kind, MetadataKind::kOffset);
  EXPECT_EQ(pipeline.source.start.kind, Start::Kind::kGroup);
  EXPECT_EQ(loaded.kafka().bootstrap_servers, "kafka:9092");
  EXPECT_EQ(loaded.kafka().topic, "orders.v1");
  EXPECT_EQ(pipeline.mapping.explode.value().alias.text, "item");
  EXPECT_EQ(ToString(pipeline.mapping.columns.at(0).from.location), kSpec + ":40:38");
  EXPECT_EQ(loaded.table().uri, "http://iceberg-rest:8181");
  EXPECT_EQ(loaded.table().warehouse, "s3://warehouse/");
  EXPECT_EQ(loaded.table().database + "." + loaded.table().table, "commerce.order_items");
}

TEST(Contract, OwnSettingsBeatFlinksAndFlagsBeatBoth) {
  Overrides flags{
      .assignments = {kOwn + ".kafka={bootstrap_servers: b, group_id: 7, start: latest}",
                      kOwn + ".kafka.properties={fetch.wait.max.ms: 10, a: true}",
                      kOwn + ".iceberg={catalog_properties: {a: own}, table_properties: {t: 1}}",
                      kFlink + ".catalogProperties={a: flink, b: flink}",
                      kBinding + ".icebergConfig.properties={t: 2, u: 2}",
                      kBinding + ".location.table=2024", kOwn + ".threads=3",
                      kOwn + ".bad_data=drop", kOwn + ".commit_interval=2s",
                      kOwn + ".memory_limit=1GiB"}};
  const Loaded own = LoadFile(kSpec, flags, kRun);
  EXPECT_THAT(own.errors, IsEmpty());
  EXPECT_EQ(own.kafka().bootstrap_servers + own.kafka().group_id, "b7");
  EXPECT_THAT(own.kafka().properties,
              ElementsAre(Pair("a", "true"), Pair("fetch.wait.max.ms", "10")));
  EXPECT_EQ(own.source().start.kind, Start::Kind::kLatest);
  EXPECT_EQ(own.table().table, "2024");
  EXPECT_THAT(own.table().catalog_properties, ElementsAre(Pair("a", "own"), Pair("b", "flink")));
  EXPECT_THAT(own.table().table_properties, ElementsAre(Pair("t", "1"), Pair("u", "2")));
  EXPECT_EQ(own.job[0].settings.threads, 3);
  EXPECT_EQ(own.job[0].settings.bad_data, BadData::kDrop);
  EXPECT_EQ(own.job[0].settings.commit_interval, std::chrono::seconds(2));
  EXPECT_EQ(own.job[0].settings.memory_limit, 1 << 30);

  flags.threads = 1;
  flags.bad_data = BadData::kFail;
  flags.start = Start();
  const Loaded flagged = LoadFile(kSpec, flags, kRun);
  EXPECT_EQ(flagged.source().start.kind, Start::Kind::kEarliest);
  EXPECT_EQ(flagged.job[0].settings.threads, 1);
  EXPECT_EQ(flagged.job[0].settings.bad_data, BadData::kFail);
}

TEST(Contract, StartsAtTheGroupOnlyWhereFlinkWould) {
  for (const std::string& setting :
       {kFlink + ".source.startupMode=earliest-offset", kFlink + ".source={bootstrapServers: b}"}) {
    EXPECT_EQ(LoadSpec({setting, kOwn + ".kafka.group_id=g"}).source().start.kind,
              Start::Kind::kEarliest);
  }
}

TEST(Contract, StandInsReplaceWhatWeirCouldNotOpen) {
  const Loaded loaded =
      LoadFile(kSpec,
               {.assignments = {kStream + ".format=avro-confluent", kFlink + ".source={}",
                                kFlink + ".catalogAuth.type=oauth2", kBinding + ".location={}",
                                kOwn + ".iceberg={location: 's3://a', catalog_properties: {a: b}}",
                                kOwn + ".kafka.start=latest"},
                .input = "file:///in.jsonl",
                .warehouse = "lake"},
               kRun);
  EXPECT_THAT(loaded.errors, IsEmpty());
  EXPECT_EQ(std::get<FileSourceSpec>(loaded.source().connector).path, "/in.jsonl");
  EXPECT_EQ(loaded.source().topic, "orders.v1");
  EXPECT_EQ(loaded.source().start.kind, Start::Kind::kEarliest);
  const IcebergSinkSpec table = loaded.table();
  EXPECT_EQ(table.catalog, CatalogKind::kHadoop);
  EXPECT_EQ(table.warehouse + "/" + table.database + "/" + table.table, "lake/default/order_items");
  EXPECT_THAT(table.location, IsEmpty());
  EXPECT_THAT(table.catalog_properties, IsEmpty());
  EXPECT_TRUE(loaded.job[0].sink.stand_in);
}

TEST(Contract, AddressesAndVariablesMatterOnlyWhenNeeded) {
  EXPECT_THAT(LoadSpec({kFlink + ".source={}"}, {.target = true}).errors, IsEmpty());
  EXPECT_THAT(LoadSpec({kFlink + ".source={}"}, kRun).errors, IsOnly("missing-setting", "brokers"));

  const std::vector<std::string> unset = {kOwn + ".kafka.properties['sasl.password']=${WEIR_UNSET}",
                                          "description={{ env.WEIR_UNSET_TOO }}"};
  EXPECT_THAT(LoadSpec(unset, {.target = true}).warnings, IsOnly("unset-variable", "WEIR_UNSET"));
  EXPECT_THAT(LoadSpec(unset, kRun).errors, IsOnly("unset-variable", "WEIR_UNSET"));
}

TEST(Contract, TakesSecretsFromTheEnvironment) {
  setenv("WEIR_TEST_ONE", "first-value", 1);
  setenv("WEIR_TEST_TWO", "second-value", 1);
  const Loaded loaded =
      LoadSpec({kOwn + ".kafka.properties['sasl.password']={{ env.WEIR_TEST_ONE }}",
                kFlink + ".catalogAuth={type: bearer, tokenEnv: WEIR_TEST_TWO}"},
               kRun);
  EXPECT_THAT(loaded.kafka().properties, ElementsAre(Pair("sasl.password", "first-value")));
  EXPECT_THAT(loaded.table().catalog_properties, ElementsAre(Pair("token", "second-value")));
  EXPECT_EQ(MaskSecrets("first-value second-value"), "*** ***");
}

TEST(Contract, DoesNotQuoteASecretThatIsInTheWrongPlace) {
  for (const std::string value : {"{sasl.password:astray-1}", "sasl.password=astray-2"}) {
    EXPECT_THAT(LoadSpec({kOwn + ".kafka.properties=" + value}).errors,
                IsOnly("bad-setting", "***'"));
  }
}

TEST(Contract, TakesTheRegistryOfEitherDialect) {
  const std::string avro = kStream + ".format=avro-confluent";
  const std::string flink = kFlink + ".source.schemaRegistryUrl=http://flink";
  EXPECT_THAT(LoadSpec({avro}, kRun).errors, IsOnly("missing-setting", "schema registry"));
  const Loaded loaded = LoadSpec({avro, flink, kOwn + ".registry.token=t"}, kRun);
  EXPECT_TRUE(std::get<AvroFormat>(loaded.source().format).confluent);
  EXPECT_EQ(loaded.source().registry->url + " " + loaded.source().registry->token,
            "http://flink t");
  EXPECT_EQ(LoadSpec({avro, flink, kOwn + ".registry.url=http://own"}).source().registry->url,
            "http://own");
  EXPECT_FALSE(LoadSpec({flink}).source().registry);
}

TEST(Contract, ATopicGetsTheSourcesSecretsOnlyOnItsBrokers) {
  std::vector<std::string> settings = {
      kBinding +
          "={platform: kafka, format: kafka_topic, location: {topic: out}, "
          "serialization: {value: avro, key: protobuf}}",
      kOwn + ".kafka.properties={sasl.username: me}", kColumns + "[0].tags=[primary-key]"};
  const Loaded loaded = LoadSpec(settings, kRun);
  ASSERT_THAT(loaded.errors, IsEmpty());
  const auto& topic = std::get<KafkaSinkSpec>(loaded.sink().connector);
  EXPECT_EQ(topic.bootstrap_servers + "/" + topic.topic, "kafka:9092/out");
  EXPECT_THAT(topic.properties, ElementsAre(Pair("sasl.username", "me")));
  EXPECT_TRUE(std::holds_alternative<ProtobufFormat>(topic.key->format));
  EXPECT_TRUE(std::get<AvroFormat>(loaded.sink().format).raw_datums);
  EXPECT_THAT(loaded.sink().primary_key, ElementsAre("event_id"));

  settings.push_back(kBinding + ".location.host=other:9092");
  const auto other = std::get<KafkaSinkSpec>(LoadSpec(settings, kRun).sink().connector);
  EXPECT_EQ(other.bootstrap_servers, "other:9092");
  EXPECT_THAT(other.properties, IsEmpty());
}

TEST(Contract, FilesMayBeInABucket) {
  const Loaded loaded = LoadSpec(
      {kBinding + "={platform: aws, format: json, location: {bucket: b, path: p, region: r}}",
       kFlink + ".catalogProperties={s3.endpoint: e, token: t}"});
  const auto& files = std::get<FileSinkSpec>(loaded.sink().connector);
  EXPECT_EQ(files.path, "s3://b/p");
  EXPECT_THAT(files.properties, ElementsAre(Pair("s3.endpoint", "e"), Pair("s3.region", "r")));
  EXPECT_TRUE(std::holds_alternative<JsonFormat>(loaded.sink().format));
}

TEST(Contract, RefusesByName) {
  const std::pair<std::string, std::string> refusals[] = {
      {kBinding + "={platform: local, format: parquet, location: {path: a, partitionBy: [sku]}}",
       "'partitionBy'"},
      {kBinding + ".icebergConfig.sortOrder=[{column: sku}]", "'sortOrder'"},
      {kBinding + ".icebergConfig.writeVersion=1", "writeVersion 1"},
      {kBinding + ".icebergConfig.fileFormat=orc", "fileFormat 'orc'"},
      {"exposes[0].iceberg.writeFormat=avro", "writeFormat 'avro'"},
      {kBinding + ".location.catalog=hive", "'hive'"},
      {kBinding + ".location.catalog=hadoop", "Hadoop catalog at 's3://warehouse/'"},
      {kBinding + "={platform: snowflake, format: iceberg, location: {database: a, table: b}}",
       "'snowflake-managed'"},
      {kBinding + ".format=csv", "'csv'"},
      {kBinding + "={platform: aws, format: parquet, location: {path: 'gs://a'}}", "'gs://a'"},
      {kBinding + "={platform: gcp, format: json, location: {bucket: a}}", "bucket on gcp"},
      {kBinding + "={platform: kafka, format: kafka_topic, location: {topic: t}, "
                  "serialization: {value: xml}}",
       "'xml'"},
      {kColumns + "[1]={$ref: column.yaml}", "'$ref'"},
      {"fluidVersion=0.5.7", "'0.5.7'"},
  };
  for (const auto& [setting, name] : refusals) {
    EXPECT_THAT(LoadSpec({setting}).errors, IsOnly("not-supported", name)) << setting;
  }
  for (const char* text : {"", "[1]", "apiVersion: v1"}) {
    EXPECT_THAT(LoadText(text).errors, IsOnly("not-a-contract", "FLUID"));
  }
}

TEST(Contract, WarnsByName) {
  const std::pair<std::string, std::string> warnings[] = {
      {kColumns + "[0].validationRules=[{type: regex}]", "'validationRules'"},
      {"exposes[0].contract.dq={}", "'dq'"},
      {"exposes[0].policy={}", "'policy'"},
      {"exposes[0].iceberg.compaction.enable=true", "did you mean 'enabled'?"},
      {kBinding + ".encryption={}", "'encryption'"},
      {"governance={}", "'governance'"},
      {kColumns + "[3].type=numeric", "decimal(38,9)"},
      {kColumns + "[3].type=geometry", "'geometry'"},
      {kFlink + ".source.startUpMode=x", "did you mean 'startupMode'?"},
  };
  for (const auto& [setting, name] : warnings) {
    const Loaded loaded = LoadSpec({setting});
    EXPECT_THAT(loaded.errors, IsEmpty()) << setting;
    EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr(name))) << setting;
  }
  EXPECT_THAT(LoadSpec({kColumns + "[3].type=geometry"}, kRun).errors,
              IsOnly("not-supported", "'geometry'"));
}

TEST(Contract, OneMistakeIsOneError) {
  struct Mistake {
    std::string setting, code, text;
    bool leaves_pipeline = false;
  };
  const Mistake mistakes[] = {
      {kColumns + "[1].type=strng", "schema-violation", "did you mean 'string'?", true},
      {kColumns + "[1].requird=true", "schema-violation", "did you mean 'required'?"},
      {kColumns + "[1].descripton=x", "schema-violation", "did you mean 'description'?", true},
      {kColumns + "[1].type=struct", "bad-column", "a struct needs 'fields'"},
      {kColumns + "[1].element={type: int}", "bad-column", "belongs to an array"},
      {kColumns + "[1]={name: m, type: map, key: {type: string}, value: {type: int}}", "bad-column",
       "required string"},
      {kColumns + "[1].name=user-id", "bad-column", "source_names"},
      {kColumns + "[1].name=EVENT_ID", "bad-column", "already a column 'event_id'"},
      {kColumns + "=[]", "missing-setting", "columns"},
      {kStream + ".key={format: raw, schema: [{name: k, type: int}]}", "bad-column", "raw key"},
      {kStream + ".metadata[0].from=ofset", "schema-violation", "did you mean 'offset'?"},
      {kStream + ".topic=a,b", "schema-violation", "one topic", true},
      {kStream + ".topic=${TOPIC}", "schema-violation", "no placeholder", true},
      {"build.properties.mapping.columns[0].from=items[0]", "schema-violation", "explode"},
      {"build.properties.mapping.columns[0].cast=array", "bad-type", "cast"},
      {"build.outputs=[order_item]", "unknown-expose", "did you mean 'order_items'?"},
      {"build.engine=flnk", "schema-violation", "did you mean 'flink'?", true},
      {"build.execution.trigger.cron=x", "schema-violation", "cannot have 'cron'", true},
      {kFlink + "={}", "schema-violation", "parameters.flink.management", true},
      {kBinding + ".format=icebreg", "schema-violation", "did you mean 'iceberg'?", true},
      {kOwn + ".kafak={}", "unknown-key", "did you mean 'kafka'?", true},
      {kOwn + ".kafka=x", "bad-setting", "must be an object", true},
      {kOwn + ".kafka.start=now", "bad-setting", "'now'", true},
      {kOwn + ".kafka.properties.sasl.username=x", "bad-setting", "has dots", true},
      {kOwn + ".threads=0", "bad-setting", "from 1", true},
      {kOwn + ".commit_interval=10", "bad-setting", "unit", true},
      {kOwn + ".bad_data=skip", "bad-setting", "fail, drop", true},
      {kOwn + ".timestamp_units={event_id: millis}", "bad-setting", "has a unit", true},
      {kOwn + ".timestamp_units={item.prize: millis}", "bad-setting", "did you mean 'price'?",
       true},
      {kOwn + ".timestamp_units={item.price: milis}", "bad-setting", "did you mean 'millis'?",
       true},
      {kOwn + ".source_names={item: x}", "bad-setting", "no key", true},
      {kOwn + ".source_names={items.sku: price}", "bad-setting", "both read", true},
  };
  for (const auto& [setting, code, text, leaves_pipeline] : mistakes) {
    const Loaded loaded = LoadSpec({setting});
    EXPECT_THAT(loaded.errors, IsOnly(code, text)) << setting;
    EXPECT_EQ(!loaded.job.empty(), leaves_pipeline) << setting;
  }
}

TEST(Contract, NestsToThirtyTwoLevels) {
  const auto nested = [](int depth) {
    std::string column = "{name: leaf, type: int}";
    while (depth-- > 0) column = fmt::format("{{name: s, type: struct, fields: [{}]}}", column);
    return LoadSpec({kStream + ".schema[3]=" + column});
  };
  EXPECT_THAT(nested(32).errors, IsEmpty());
  EXPECT_THAT(nested(33).errors, IsOnly("nested-too-deep", "32"));
}

TEST(Contract, SourcePathsReachEveryField) {
  const Loaded loaded = LoadSpec({
      kStream + ".key={format: json, prefix: key_, schema: [{name: at, type: timestamp}]}",
      kStream + ".schema[3]={name: seen, type: map, key: {type: string, required: true}, "
                "value: {type: array, element: {type: timestamp}}}",
      kOwn + ".timestamp_units={key_at: seconds, seen: nanos, 'items[].price': millis}",
      kOwn + ".source_names={key_at: '@at', customer.id: c-id, item.sku: price, items.price: sku}",
  });
  ASSERT_THAT(loaded.errors, IsEmpty());
  const Schema& fields = loaded.source().fields;
  const Field& key = loaded.source().key.value().fields[0];
  const Schema& item = fields[2].type.children[0].type.children;
  EXPECT_EQ(key.epoch_unit, EpochUnit::kSeconds);
  EXPECT_EQ(key.source_name, "@at");
  EXPECT_EQ(fields[1].type.children[0].source_name, "c-id");
  EXPECT_EQ(item[0].source_name, "price");
  EXPECT_EQ(item[1].source_name, "sku");
  EXPECT_EQ(item[1].epoch_unit, EpochUnit::kMillis);
  EXPECT_EQ(fields[3].type.children[1].type.children[0].epoch_unit, EpochUnit::kNanos);
}

const std::string kBare = kHead + R"(
exposes:
  - exposeId: orders
    kind: table
    binding: &binding {platform: local, format: parquet, location: {path: ./out/orders.parquet}}
    contract: {schema: [{name: id, type: long}]}
)";

const std::string kSeveral = kBare + R"(
  - {exposeId: lines, kind: table, binding: *binding, contract: {schema: [{name: sku, type: text}]}}
builds:
  - {id: report, pattern: embedded-logic, properties: {sql: SELECT 1}}
  - id: land
    pattern: embedded-logic
    outputs: [orders, lines]
    properties:
      parameters: {flink: {management: none}}
      stream:
        kind: kafka
        topic: t
        format: json
        schema: [{name: n, type: long}, {name: skus, type: array, element: {type: text}}]
      mapping:
        explode: {path: skus, as: each}
        columns: [{name: id, from: n}, {name: sku, from: each}, {name: stray, from: n}]
)";

TEST(Contract, WithNoBuildLandsRecordsOfItsOwnShape) {
  EXPECT_THAT(LoadText(kBare).errors, IsEmpty());
  EXPECT_THAT(LoadText(kBare, {}, kRun).errors, IsOnly("missing-setting", "--input"));
  const Loaded loaded = LoadText(kBare, {.input = "in.jsonl"}, kRun);
  EXPECT_THAT(loaded.errors, IsEmpty());
  EXPECT_EQ(loaded.job.at(0).id, "shop");
  EXPECT_THAT(FieldNames(loaded.source().fields), ElementsAre("id"));
}

TEST(Contract, PathsStartAtTheFileUnlessAFlagGivesThem) {
  EXPECT_EQ(LoadText(kBare).parquet(),
            std::filesystem::temp_directory_path() / "out/orders.parquet");
  EXPECT_EQ(LoadText(kBare, {.assignments = {kBinding + ".location.path=here"}}).parquet(), "here");
  EXPECT_EQ(LoadText(kBare, {.assignments = {kBinding + ".location.path=file:///a"}}).parquet(),
            "/a");
}

TEST(Contract, EachOutputGetsItsPartOfTheMapping) {
  const Loaded loaded = LoadText(kSeveral);
  EXPECT_THAT(loaded.errors, IsEmpty());
  EXPECT_THAT(loaded.warnings, IsOnly("not-supported", "'report'"));
  std::vector<std::string> parts;
  for (const Pipeline& pipeline : loaded.job) {
    std::string part = pipeline.id + (pipeline.mapping.explode ? " exploded" : "");
    for (const ColumnMapping& column : pipeline.mapping.columns) part += " " + column.name.text;
    parts.push_back(part);
  }
  EXPECT_THAT(parts, ElementsAre("shop/land id stray", "shop/land exploded sku stray"));
}

TEST(Contract, SelectsABuild) {
  EXPECT_THAT(LoadText(kSeveral, {.build = "land"}).warnings, IsEmpty());
  EXPECT_THAT(LoadText(kSeveral, {.build = "report"}).errors, IsOnly("not-supported", "'sql'"));
  EXPECT_THAT(LoadText(kSeveral, {.assignments = {"builds[0].id=land"}}).errors,
              IsOnly("duplicate-id", "'land'"));
  EXPECT_THAT(LoadText(kSeveral, {.assignments = {"builds[1].outputs=[]"}}).errors,
              IsOnly("missing-setting", "'outputs'"));
  Diagnostics diagnostics;
  const Result<Job> job =
      LoadJob(TextFixture(kSeveral).path(), {.build = "x"}, {}, {}, diagnostics);
  ASSERT_THAT(job, FailsWith("unknown-build", "report, land"));
  EXPECT_EQ(job.error().kind, ErrorKind::kUsage);
}

TEST(Contract, AMissingPatternIsOneError) {
  std::string text = kSeveral;
  constexpr std::string_view kLine = "    pattern: embedded-logic\n";
  const Loaded loaded = LoadText(text.erase(text.find(kLine), kLine.size()));
  EXPECT_THAT(loaded.errors, IsOnly("missing-setting", "'pattern'"));
  EXPECT_THAT(loaded.job, SizeIs(2));
}

}  // namespace
}  // namespace weir
