#include "weir/iceberg/upkeep/kept_rows.h"

#include <bit>

namespace weir::iceberg {
namespace {

constexpr std::int64_t kWordBits = 64;

std::uint64_t BitOf(std::int64_t position) { return std::uint64_t{1} << (position % kWordBits); }

}  // namespace

void KeptRows::Add(std::int64_t position) {
  const std::int64_t word = position / kWordBits;
  if (word >= std::ssize(words_)) words_.resize(word + 1);
  words_[word] |= BitOf(position);
}

bool KeptRows::Has(std::int64_t position) const {
  const std::int64_t word = position / kWordBits;
  return position >= 0 && word < std::ssize(words_) && (words_[word] & BitOf(position)) != 0;
}

std::vector<std::int64_t> KeptRows::RanksOf(std::span<const std::int64_t> positions) const {
  std::vector<std::int64_t> ranks;
  std::int64_t word = 0;
  std::int64_t before_word = 0;
  for (const std::int64_t position : positions) {
    if (!Has(position)) continue;
    for (; word < position / kWordBits; ++word) before_word += std::popcount(words_[word]);
    ranks.push_back(before_word + std::popcount(words_[word] & (BitOf(position) - 1)));
  }
  return ranks;
}

}  // namespace weir::iceberg
