#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <cstdlib>
#include <string>
#include <tuple>
#include <vector>

#include "dialect/loading.h"
#include "weir/base/units.h"
#include "weir/model/partition_term.h"

namespace weir {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Pair;

const std::string kParameters = "build.properties.parameters";
const std::string kOwn = kParameters + ".weir.iceberg";
const std::string kLocation = "exposes[0].binding.location";
const std::string kSpec = "exposes[0].binding.icebergConfig.partitionSpec";

Loaded Load(std::vector<std::string> settings, Overrides overrides = {}) {
  overrides.assignments = std::move(settings);
  return LoadFile("tests/fixtures/contracts/order_items.yaml", overrides, kRun);
}

std::vector<std::string> Terms(const Loaded& loaded) {
  const IcebergSinkSpec table = loaded.table();
  std::vector<std::string> terms;
  for (const PartitionTerm& term : table.partitions.value_or(std::vector<PartitionTerm>())) {
    terms.push_back(PartitionName(term) + "=" + ToString(term.transform));
  }
  return terms;
}

TEST(IcebergSettings, OurPartitionsBeatTheSpecWhichBeatsTheShortForm) {
  EXPECT_FALSE(Load({}).table().partitions);
  std::vector<std::string> settings = {kLocation + ".partitionBy=[sku]"};
  EXPECT_THAT(Terms(Load(settings)), ElementsAre("sku=identity"));

  settings.push_back(kSpec +
                     "=[{sourceColumn: sku, transform: bucket, numBuckets: 8},"
                     " {sourceColumn: event_id, transform: truncate, width: 2, name: head}]");
  EXPECT_THAT(Terms(Load(settings)), ElementsAre("sku_bucket=bucket[8]", "head=truncate[2]"));
  EXPECT_THAT(Load(settings).warnings, IsOnly("no-effect", "'partitionBy'"));
  EXPECT_EQ(Terms(Load(settings, {.warehouse = "lake"})), Terms(Load(settings)));

  settings.push_back(kOwn + ".partition_by=[]");
  EXPECT_THAT(Load(settings).table().partitions, testing::Optional(IsEmpty()));
}

TEST(IcebergSettings, OurUpkeepBeatsFluidsKeyByKey) {
  const Loaded loaded =
      Load({"exposes[0].iceberg={snapshotRetention: {maxSnapshotAgeMs: 5000, minSnapshotsToKeep: "
            "7}, compaction: {enabled: false, targetFileSizeMb: 64}}",
            kOwn + ".upkeep={enabled: true, max_snapshot_age: 2h}"});
  EXPECT_THAT(loaded.warnings, IsEmpty());
  EXPECT_EQ(loaded.table().upkeep, (UpkeepSpec{.enabled = true,
                                               .compacts = false,
                                               .target_file_bytes = 64 * kMiB,
                                               .max_snapshot_age = 2h,
                                               .min_snapshots = 7}));
  EXPECT_EQ(Load({kOwn + ".upkeep=false"}).table().upkeep, UpkeepSpec{.enabled = false});
}

TEST(IcebergSettings, AStrictPolicyForbidsEvolution) {
  const std::string policy = "exposes[0].contract.schemaPolicy=";
  EXPECT_TRUE(Load({}).table().evolves);
  EXPECT_TRUE(Load({policy + "evolve_safe"}).table().evolves);
  EXPECT_FALSE(Load({policy + "strict"}).table().evolves);
  EXPECT_TRUE(Load({policy + "strict", kOwn + ".evolve=true"}).table().evolves);
}

TEST(IcebergSettings, GlueIsTheDefaultOnAws) {
  const std::string glue = kLocation + "={database: d, table: t, region: eu-west-1, account: '007'";
  const Loaded loaded = Load({glue + ", bucket: lake}"});
  ASSERT_THAT(loaded.errors, IsEmpty());
  const IcebergSinkSpec table = loaded.table();
  EXPECT_EQ(table.uri, "https://glue.eu-west-1.amazonaws.com/iceberg");
  EXPECT_EQ(table.warehouse, "007");
  EXPECT_EQ(table.location, "s3://lake/d/t");
  EXPECT_THAT(table.catalog_properties,
              IsSupersetOf({Pair("rest.sigv4-enabled", "true"), Pair("rest.signing-name", "glue"),
                            Pair("rest.signing-region", "eu-west-1")}));
  EXPECT_EQ(Load({glue + ", bucket: lake, path: /a/b/}"}).table().location, "s3://lake/a/b");
  EXPECT_EQ(Load({glue + ", warehouse: 's3://w/'}"}).table().location, "s3://w/d/t");

  const Loaded letters = Load({glue + ", bucket: lake}", kOwn + ".partition_by=[sku]"},
                              {.dead_letter = "iceberg:d.dead"});
  ASSERT_TRUE(letters.job.at(0).dead_letter);
  const auto dead =
      std::get<IcebergSinkSpec>(letters.job.at(0).dead_letter.value_or(SinkSpec()).connector);
  EXPECT_EQ(dead.location, "s3://lake/d/dead");
  EXPECT_FALSE(dead.partitions);
}

TEST(IcebergSettings, OAuthTakesItsCredentialFromTheEnvironment) {
  const std::string auth = kParameters +
                           ".flink.catalogAuth={type: oauth2, credentialEnv: WEIR_TEST_CLIENT, "
                           "oauth2ServerUri: 'https://id.example/token', scope: lake}";
  EXPECT_THAT(Load({auth}).errors, IsOnly("unset-variable", "WEIR_TEST_CLIENT"));
  setenv("WEIR_TEST_CLIENT", "lander:hunter22", 1);  // NOLINT(concurrency-mt-unsafe)
  const Properties properties = Load({auth}).table().catalog_properties;
  unsetenv("WEIR_TEST_CLIENT");  // NOLINT(concurrency-mt-unsafe)
  EXPECT_THAT(properties, Contains(Pair("credential", "lander:hunter22")));
  EXPECT_THAT(properties, Contains(Pair("oauth2-server-uri", "https://id.example/token")));
  EXPECT_THAT(properties, Contains(Pair("scope", "lake")));
}

TEST(IcebergSettings, WrongOnesAreNamed) {
  const std::tuple<std::string, std::string, std::string> faults[] = {
      {kOwn + ".partition_by=sku", "bad-setting", "is a list"},
      {kOwn + ".partition_by=[bucket(16, sku)]", "bad-setting", "needs quotes"},
      {kOwn + ".deletes=equal", "bad-setting", "equality"},
      {kOwn + ".evolve=maybe", "bad-setting", "true or false"},
      {kOwn + ".upkeep={min_snapshots: 0}", "bad-setting", "from 1"},
      {kOwn + ".upkeep={max_snapshot_age: 5}", "bad-setting", "duration"},
      {kOwn + ".upkeep={compact: true}", "unknown-key", "'compact'"},
      {kSpec + "=[{sourceColumn: sku, transform: bucket}]", "missing-setting", "'numBuckets'"},
      {kSpec + "=[{sourceColumn: sku, transform: identity, width: 2}]", "conflicting-settings",
       "'width'"},
      {kLocation + "={database: d, table: t}", "missing-setting", "'region'"},
      {kLocation + "={database: d, table: t, region: 'a.example/'}", "bad-setting", "AWS region"},
      {kLocation + "={database: a.b, table: t, region: eu-west-1}", "bad-setting", "levels"},
      {kParameters + ".flink.catalogAuth.type=oauth2", "bad-setting", "'credentialEnv'"},
  };
  for (const auto& [setting, code, words] : faults) {
    EXPECT_THAT(Load({setting}).errors, IsOnly(code, words)) << setting;
  }
}

}  // namespace
}  // namespace weir
