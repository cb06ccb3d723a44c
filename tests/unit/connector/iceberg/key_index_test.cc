#include "weir/connector/iceberg/key_index.h"

#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <random>
#include <vector>

#include "weir/base/units.h"

namespace weir {
namespace {

constexpr std::size_t kFiles = 16;

/// The index, and a plain map that is told the same.
class KeyIndexTest : public testing::Test {
 protected:
  void Change(const KeyHash& key) {
    const RowPlace row = RowPlace::Of(random_() % kFiles, next_position_++);
    const std::uint64_t choice = random_() % 10;
    if (choice < 2) {
      index_.Add({key, row});
      model_[key].push_back(row);
    } else if (choice < 7) {
      index_.Replace({key, row});
      model_[key] = {row};
    } else {
      index_.Replace({key, {}});
      model_[key].clear();
    }
  }

  void RemoveSomeFiles() {
    std::vector<bool> files;
    while (files.size() < kFiles) files.push_back(random_() % 3 == 0);
    index_.RemoveFiles(files);
    for (auto& [key, rows] : model_) {
      std::erase_if(rows, [&](const RowPlace& row) { return files[row.file]; });
    }
  }

  void ExpectTheSameRows() {
    std::int64_t count = 0;
    for (const auto& [key, rows] : model_) {
      std::vector<RowPlace> found;
      index_.Find(key, found);
      ASSERT_TRUE(std::ranges::is_permutation(found, rows));
      count += std::ssize(rows);
    }
    EXPECT_EQ(index_.rows(), count);
  }

  void Exercise(const std::vector<KeyHash>& keys) {
    for (int round = 0; round < 6; ++round) {
      for (std::size_t i = 0; i < keys.size(); ++i) Change(keys[random_() % keys.size()]);
      ExpectTheSameRows();
      RemoveSomeFiles();
      ExpectTheSameRows();
    }
  }

  std::mt19937_64 random_{1};
  /// Beyond 32 bits.
  std::int64_t next_position_ = 5'000'000'000;
  KeyIndex index_;
  std::map<KeyHash, std::vector<RowPlace>> model_;
};

TEST_F(KeyIndexTest, HoldsWhatAPlainMapHolds) {
  std::vector<KeyHash> keys(2000);
  // Four shards, so that each grows and shrinks.
  for (KeyHash& key : keys) key = {random_() >> 4U, random_()};
  Exercise(keys);
}

TEST_F(KeyIndexTest, KeysThatCrowdTheEndOfAShardWrapAround) {
  std::vector<KeyHash> keys(400);
  for (KeyHash& key : keys) key = {0, (random_() >> 3U) - (std::uint64_t{1} << 60U)};
  Exercise(keys);
}

TEST(KeyIndexMemory, StaysWithin48BytesAKeyAsItGrowsAndShrinks) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "the sanitizer has an allocator of its own";
#endif
  constexpr std::int64_t kKeys = 1'000'000;
  constexpr std::int64_t kFixedBytes = 256 * kKiB;
  malloc_trim(0);
  const auto before = mallinfo();
  const auto in_use = [&] {
    const auto now = mallinfo();
    return now.uordblks + now.hblkhd - before.uordblks - before.hblkhd;
  };
  KeyIndex index;
  std::mt19937_64 random(1);
  for (std::int64_t keys = 1; keys <= kKeys; ++keys) {
    index.Add({{random(), random()}, RowPlace::Of(0, keys)});
    if (keys % 1000 != 0) continue;
    ASSERT_LE(in_use(), (48 * keys) + kFixedBytes);
    // The heap also has what a resize held for a moment, and what it left unusable.
    ASSERT_LE(mallinfo().arena - before.arena, (48 * keys) + (2 * kFixedBytes));
  }
  EXPECT_GE(in_use(), 24 * kKeys);

  random.seed(1);
  for (std::int64_t keys = kKeys - 1; keys >= 0; --keys) {
    index.Replace({{random(), random()}, {}});
    if (keys % 10'000 == 0) ASSERT_LE(in_use(), (48 * keys) + kFixedBytes);
  }
  EXPECT_EQ(index.rows(), 0);
}

}  // namespace
}  // namespace weir
