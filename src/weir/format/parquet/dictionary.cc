#include "weir/format/parquet/dictionary.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>

#include "weir/base/hash_bytes.h"
#include "weir/format/parquet/plain.h"

namespace weir::pq {
namespace {

constexpr std::uint32_t kNumberBits = (2 * Dictionary::kMostEntries) - 1;
constexpr std::size_t kFirstSlots = 64;
/// So few stay in the processor's nearest caches.
constexpr std::size_t kCachedEntries = 1024;

template <std::size_t kWidth>
using Constant = std::integral_constant<std::size_t, kWidth>;

std::uint32_t TagOf(std::uint64_t hash) {
  return static_cast<std::uint32_t>(hash >> 32U) & ~kNumberBits;
}

/// Small tables are kept sparse, since each collision is a branch that the processor gets wrong.
std::size_t SlotsFor(std::size_t entries) { return entries * (entries < 8192 ? 8 : 3); }

}  // namespace

Dictionary::Dictionary(std::size_t width, std::size_t most_bytes)
    : width_(width), most_bytes_(most_bytes), slots_(kFirstSlots) {}

inline std::string_view Dictionary::EntryAt(std::size_t index, std::size_t width) const {
  if (width != kVariableWidth) return {entries_.data() + (index * width), width};
  return {entries_.data() + starts_[index] + sizeof(Length), entries_.data() + starts_[index + 1]};
}

void Dictionary::Place(std::size_t index) {
  const std::uint64_t hash = HashBytes(EntryAt(index, width_));
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = hash & mask;
  while (slots_[at] != 0) at = (at + 1) & mask;
  slots_[at] = TagOf(hash) | static_cast<std::uint32_t>(index + 1);
}

[[gnu::noinline]] bool Dictionary::Add(std::string_view value) {
  if (size_ == kMostEntries || entries_.size() + value.size() > most_bytes_) return false;
  AppendValue(value, width_, entries_);
  if (width_ == kVariableWidth) starts_.push_back(static_cast<std::uint32_t>(entries_.size()));
  Place(size_++);
  if (SlotsFor(size_) > slots_.size()) {
    slots_.assign(slots_.size() * (slots_.size() < 65536 ? 4 : 2), 0);
    for (std::size_t index = 0; index < size_; ++index) Place(index);
  }
  return true;
}

template <typename Width>
bool Dictionary::Find(std::string_view value, std::uint64_t hash, Width width,
                      std::uint32_t& index) {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask; slots_[at] != 0; at = (at + 1) & mask) {
    index = (slots_[at] & kNumberBits) - 1;
    if ((slots_[at] & ~kNumberBits) == TagOf(hash) && SameBytes(EntryAt(index, width), value)) {
      return true;
    }
  }
  return false;
}

template <typename Width>
[[gnu::flatten]] bool Dictionary::IndexAll(std::string_view plain, Width width,
                                           std::uint32_t* indices) {
  // A few values go through each step together, so that their waits for memory overlap.
  constexpr std::size_t kTogether = 64;
  std::array<std::string_view, kTogether> values;
  std::array<std::uint64_t, kTogether> hashes{};
  while (!plain.empty()) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t count = 0;
    for (; count < kTogether && !plain.empty(); ++count) {
      values[count] = TakeValue(plain, width);
      hashes[count] = HashBytes(values[count]);
      __builtin_prefetch(&slots_[hashes[count] & mask]);
    }
    for (std::size_t i = 0; size_ > kCachedEntries && i < count; ++i) {
      const std::uint32_t number = std::max(slots_[hashes[i] & mask] & kNumberBits, 1U);
      __builtin_prefetch(EntryAt(number - 1, width).data());
    }
    for (std::size_t i = 0; i < count; ++i, ++indices) {
      if (Find(values[i], hashes[i], width, *indices)) continue;
      *indices = static_cast<std::uint32_t>(size_);
      if (!Add(values[i])) return false;
    }
  }
  return true;
}

bool Dictionary::Index(std::string_view plain, std::size_t count,
                       std::vector<std::uint32_t>& indices) {
  const std::size_t size_before = size_;
  const std::size_t bytes_before = entries_.size();
  indices.resize(indices.size() + count);
  std::uint32_t* const added = indices.data() + (indices.size() - count);
  bool fits = false;
  switch (width_) {
    case kVariableWidth: fits = IndexAll(plain, Constant<kVariableWidth>(), added); break;
    case 4: fits = IndexAll(plain, Constant<4>(), added); break;
    case 8: fits = IndexAll(plain, Constant<8>(), added); break;
    default: fits = IndexAll(plain, width_, added); break;
  }
  if (fits) return true;
  indices.resize(indices.size() - count);
  size_ = size_before;
  entries_.Truncate(bytes_before);
  slots_ = std::vector<std::uint32_t>();
  return false;
}

void Dictionary::Expand(std::span<const std::uint32_t> indices, GrowingBuffer& out) const {
  for (const std::uint32_t index : indices) AppendValue(EntryAt(index, width_), width_, out);
}

bool Dictionary::WouldOverflow(std::size_t draws) const {
  if (size_ == 0) return false;
  const auto room =
      static_cast<double>(std::min(kMostEntries, most_bytes_ * size_ / entries_.size()));
  // So many different values are expected among the draws, if the column has just as many as fit.
  const double different = room * -std::expm1(-static_cast<double>(draws) / room);
  return static_cast<double>(size_) > different + 1;
}

std::size_t Dictionary::held_bytes() const {
  return entries_.size() + ((starts_.size() + slots_.size()) * sizeof(std::uint32_t));
}

}  // namespace weir::pq
