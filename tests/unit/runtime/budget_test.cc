#include "weir/runtime/budget.h"

#include <gtest/gtest.h>

#include "support/matchers.h"
#include "weir/base/units.h"

namespace weir {
namespace {

TEST(DivideBudget, TakesTheCoresUpToEight) {
  EXPECT_EQ(DivideBudget({}, 2)->workers, 2);
  EXPECT_EQ(DivideBudget({}, 64)->workers, 8);
  EXPECT_EQ(DivideBudget({.threads = 32}, 2)->workers, 32);
}

TEST(DivideBudget, ALimitLowersTheDefaultButNotAChoice) {
  EXPECT_EQ(DivideBudget({.memory_limit = 128 * kMiB}, 8)->workers, 1);
  EXPECT_THAT(DivideBudget({.threads = 4, .memory_limit = 128 * kMiB}, 8),
              FailsWith("memory-limit", "too small for 4 threads"));
}

TEST(DivideBudget, PipelinesShareTheCoresAndTheMemory) {
  EXPECT_EQ(DivideBudget({}, 8, 2)->workers, 4);
  EXPECT_EQ(DivideBudget({}, 8, 50)->workers, 1);
  EXPECT_EQ(DivideBudget({.threads = 4}, 2, 3)->workers, 4);
  EXPECT_EQ(DivideBudget({.threads = 4}, 2, 50)->workers, 1);
  EXPECT_EQ(DivideBudget({}, 8, 32)->writer_bytes, DivideBudget({}, 8)->writer_bytes / 4);
  const RunSettings limited{.threads = 1, .memory_limit = 560 * kMiB};
  EXPECT_EQ(DivideBudget(limited, 8, 10)->writer_bytes,
            DivideBudget(limited, 8)->writer_bytes / 10);
}

TEST(DivideBudget, AnIndexOfKeysGetsWhatTheWorkersLeaveOfALimit) {
  EXPECT_EQ(DivideBudget({}, 8, 1, true)->key_bytes, std::nullopt);
  EXPECT_EQ(DivideBudget({.memory_limit = kGiB}, 8)->key_bytes, std::nullopt);
  const RunSettings limited{.threads = 2, .memory_limit = kGiB};
  EXPECT_EQ(DivideBudget(limited, 8, 1, true)->key_bytes, kGiB - ((80 + 2 * 96) * kMiB));
  EXPECT_EQ(DivideBudget(limited, 8, 2, true)->key_bytes, (kGiB - (80 * kMiB)) * 3 / 4 / 2);
  EXPECT_EQ(DivideBudget({.memory_limit = 256 * kMiB}, 8, 1, true)->key_bytes, 128 * kMiB);
  EXPECT_EQ(DivideBudget({.memory_limit = 128 * kMiB}, 8, 1, true)->key_bytes, 4 * kMiB);
}

}  // namespace
}  // namespace weir
