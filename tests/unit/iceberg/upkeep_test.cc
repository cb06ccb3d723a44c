#include <cmath>
#include <deque>
#include <random>

#include "support/matchers.h"
#include "weir/iceberg/upkeep/kept_rows.h"
#include "weir/iceberg/upkeep/places.h"
#include "weir/iceberg/upkeep/tiers.h"

namespace weir::iceberg {
namespace {

TEST(PickTier, RewritesEachRowALogarithmicNumberOfTimesAndLeavesFewFiles) {
  constexpr std::int64_t kCommits = 20'000;
  std::mt19937 random(1);
  for (const unsigned spread : {1U, 10U, 10'000U}) {
    std::deque<LiveFile> files;
    std::vector<Candidate> live;
    std::int64_t written = 0;
    std::int64_t rewritten = 0;
    const auto add = [&](std::int64_t sequence, std::int64_t rows) {
      files.push_back({.sequence = sequence});
      live.push_back({.file = &files.back(), .rows = rows});
      return rows;
    };
    for (std::int64_t commit = 1; commit <= kCommits; ++commit) {
      written += add(commit, 1 + static_cast<std::int64_t>(random() % spread));
      std::int64_t merged = 0;
      for (const Candidate& picked : PickTier(live, Eagerness::kWarm)) {
        merged += picked.rows;
        live.erase(std::ranges::find(live, picked.file, &Candidate::file));
      }
      if (merged > 0) rewritten += add(commit, merged);
      ASSERT_LT(live.size(), 50U);
    }
    EXPECT_LE(rewritten, written * std::ceil(std::log(kCommits) / std::log(4)));
  }
}

TEST(PickTier, ALateRowDoesNotRewriteAColdPartition) {
  const LiveFile file;
  const std::vector<Candidate> files = {{&file, 1'000'000, 50 * kMiB}, {&file, 1, 900}};
  EXPECT_TRUE(PickTier(files, Eagerness::kCold).empty());
  EXPECT_EQ(PickTier(files, Eagerness::kAll).size(), 2U);
}

TEST(KeptRows, RanksAreThePlacesAmongTheKept) {
  std::mt19937 random(1);
  KeptRows kept;
  std::vector<std::int64_t> asked = {-1};
  std::vector<std::int64_t> expected;
  for (std::int64_t position = 0, rank = 0; position < 2'000; ++position) {
    const bool is_kept = position < 1'500 && position / 200 != 3 && random() % 3 != 0;
    const bool is_asked = random() % 5 == 0;
    if (is_asked) asked.push_back(position);
    if (!is_kept) continue;
    kept.Add(position);
    if (is_asked) expected.push_back(rank);
    ++rank;
  }
  EXPECT_EQ(kept.RanksOf(asked), expected);
}

TEST(PathBelow, SeesThroughSpellingsButNotPastTheFolder) {
  EXPECT_EQ(PathBelow("/lake/t", "file:///lake/t/data/a"), "data/a");
  EXPECT_EQ(PathBelow("s3://b/t/", "s3a://b/t/data"), "data");
  EXPECT_EQ(PathBelow("file:/lake/t", "/lake//t/"), "");
  EXPECT_EQ(PathBelow("/lake/t", "/lake/t2/a"), std::nullopt);
  EXPECT_EQ(PathBelow("/lake/t", "/lake/t/../u/a"), std::nullopt);
  EXPECT_EQ(PathBelow("s3://lake/t", "/lake/t/a"), std::nullopt);
}

}  // namespace
}  // namespace weir::iceberg
