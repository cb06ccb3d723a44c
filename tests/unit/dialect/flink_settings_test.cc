#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <vector>

#include "dialect/loading.h"
#include "weir/model/flink.h"

namespace weir {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

constexpr Needs kGenerate{.flink = true};
constexpr Needs kSubmit{.source = true, .target = true, .flink = true};

/// The complete contract, with `settings` below its `parameters`.
Loaded Load(Needs needs, const std::vector<std::string>& settings = {}, Overrides overrides = {}) {
  for (const std::string& setting : settings) {
    overrides.assignments.push_back("build.properties.parameters." + setting);
  }
  return LoadFile("tests/fixtures/contracts/order_items.yaml", overrides, needs);
}

TEST(FlinkSettings, AreReadOnlyForFlink) {
  EXPECT_EQ(Load(kRun).job.at(0).flink, nullptr);
  EXPECT_NE(Load(kGenerate).job.at(0).flink, nullptr);
}

TEST(FlinkSettings, TheFlagBeatsEachIntervalOfTheFile) {
  const Loaded loaded =
      Load(kSubmit, {"flink.deployment.checkpointIntervalMs=2000", "weir.commit_interval=3s"},
           {.commit_interval = 500ms});
  EXPECT_THAT(loaded.errors, IsEmpty());
  EXPECT_EQ(loaded.job.at(0).flink->tuning.checkpoint_interval, 500ms);
  EXPECT_THAT(Load(kSubmit, {}, {.commit_interval = 1ms}).errors, IsOnly("bad-setting", "10ms"));
}

TEST(FlinkSettings, ASecretMustBeSetOnlyWhereWeirConnects) {
  const std::vector<std::string> login = {
      "weir.kafka.properties['sasl.password']=${WEIR_TEST_NEVER_SET}"};
  const Loaded offline = Load(kGenerate, login);
  EXPECT_THAT(offline.errors, IsEmpty());
  EXPECT_THAT(offline.warnings, IsEmpty());
  EXPECT_THAT(offline.job.at(0).flink->kafka_secrets,
              ElementsAre(Pair("sasl.password", "WEIR_TEST_NEVER_SET")));
  EXPECT_THAT(Load(kSubmit, login).errors, IsOnly("unset-variable", "WEIR_TEST_NEVER_SET"));
}

}  // namespace
}  // namespace weir
