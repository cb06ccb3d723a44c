#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <ranges>
#include <utility>

#include "connector/iceberg/simulation/world.h"

namespace weir::simulation {
namespace {

class IcebergFaultsTest : public testing::Test {
 protected:
  /// In memory, a sync costs nothing.
  void SetUp() override {
    if (const char* folder = std::getenv("TMPDIR")) usual_folder_ = folder;
    if (access("/dev/shm", W_OK) == 0) setenv("TMPDIR", "/dev/shm", 1);
  }

  void TearDown() override {
    unsetenv("TMPDIR");
    if (usual_folder_) setenv("TMPDIR", usual_folder_->c_str(), 1);
  }

  std::optional<std::string> usual_folder_;
};

std::vector<std::string> NeverHit(const Hits& hits) {
  std::vector<std::string> missed;
  for (const Phase phase : {Phase::kCommit, Phase::kUpkeep}) {
    for (std::size_t number = 0; number < kStepNames.size(); ++number) {
      const auto step = static_cast<Step>(number);
      const bool is_of_start = step == Step::kCreate || step == Step::kCommitLayout;
      if (is_of_start || (step == Step::kCommitExpiry && phase == Phase::kCommit)) continue;
      for (const Fault fault : FaultsAt(step)) {
        if (hits.contains({phase, step, fault})) continue;
        missed.push_back(fmt::format("{} at {} in {}", kFaultNames[std::to_underlying(fault)],
                                     kStepNames[number], kPhaseNames[std::to_underlying(phase)]));
      }
    }
  }
  return missed;
}

TEST_F(IcebergFaultsTest, NothingIsLostOrRepeated) {
  if (const char* seed = std::getenv("WEIR_SEED")) {
    const Outcome outcome = Simulate(std::stoull(seed));
    fmt::println("{}", fmt::join(outcome.trace, "\n"));
    EXPECT_TRUE(outcome.verdict.has_value()) << outcome.verdict.error().message;
    return;
  }
  // More seeds follow while some fault has yet to hit some step.
  const std::uint64_t fewest = std::getenv("WEIR_SOAK") != nullptr ? 1000 : 12;
  Hits hits;
  int faults = 0;
  std::uint64_t seed = 0;
  for (; seed < fewest || (seed < 100 && !NeverHit(hits).empty()); ++seed) {
    const Outcome outcome = Simulate(seed);
    EXPECT_TRUE(outcome.verdict.has_value())
        << "WEIR_SEED=" << seed << ": " << outcome.verdict.error().message;
    for (const auto& [place, times] : outcome.hits) {
      if (times > 0) hits[place] += times;
      faults += times;
    }
  }
  EXPECT_THAT(NeverHit(hits), testing::IsEmpty());
  fmt::println("{} faults in {} seeds", faults, seed);
}

TEST_F(IcebergFaultsTest, ASeedMakesTheSameRequestsAgain) {
  for (const std::uint64_t seed : {1, 2}) {
    const std::vector<std::string> first = Simulate(seed).trace;
    const std::vector<std::string> second = Simulate(seed).trace;
    ASSERT_GT(first.size(), 100U);
    for (const auto& [left, right] : std::views::zip(first, second)) ASSERT_EQ(left, right);
    EXPECT_EQ(first.size(), second.size());
  }
}

}  // namespace
}  // namespace weir::simulation
