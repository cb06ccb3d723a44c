#include "weir/runtime/health.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>

namespace weir {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

constexpr std::chrono::steady_clock::time_point kStart;

TEST(HealthCheck, CountsFromTheFirstRecordAfterAQuietTime) {
  HealthCheck check(1min);
  RunStatus status;
  status.last_commit = kStart;
  status.lag_records = 0;
  EXPECT_EQ(check.Examine(status, kStart + 24h), "");
  status.lag_records = 1;
  EXPECT_EQ(check.Examine(status, kStart + 25h), "");
  EXPECT_EQ(check.Examine(status, kStart + 25h + 60s), "");
  EXPECT_EQ(check.Examine(status, kStart + 25h + 61s),
            "no commit for more than 1m00s; 1 record unread");
}

TEST(HealthCheck, PassesABackfillThatCommits) {
  HealthCheck check(1min);
  RunStatus status;
  status.lag_bytes = 1'000'000;
  for (auto now = kStart; now < kStart + 1h; now += 50s) {
    EXPECT_EQ(check.Examine(status, now), "");
    status.last_commit = now;
  }
  EXPECT_THAT(check.Examine(status, kStart + 2h), HasSubstr("unread"));
  status.has_ended = true;
  EXPECT_EQ(check.Examine(status, kStart + 3h), "");
}

TEST(HealthCheck, FailsATargetThatCommitsOnceOnlyForAStall) {
  HealthCheck check(1min);
  RunStatus status;
  status.commits_once = true;
  status.read.records = 5;
  EXPECT_EQ(check.Examine(status, kStart), "");
  EXPECT_EQ(check.Examine(status, kStart + 1h), "");
  status.stall = "the store is away";
  EXPECT_EQ(check.Examine(status, kStart + 2h), "");
  EXPECT_THAT(check.Examine(status, kStart + 3h), HasSubstr("stalled: the store is away"));
}

TEST(DefaultHealthLimit, IsThreeIntervalsAndAtLeastAMinute) {
  EXPECT_EQ(DefaultHealthLimit(10s), 1min);
  EXPECT_EQ(DefaultHealthLimit(5min), 15min);
}

}  // namespace
}  // namespace weir
