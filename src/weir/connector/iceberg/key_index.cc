#include "weir/connector/iceberg/key_index.h"

#include <algorithm>
#include <utility>

namespace weir {
namespace {

// Percentages of a shard's slots that are in use. The lowest sets the bytes for each row.
constexpr std::size_t kLowestLoad = 55;
constexpr std::size_t kLoadAfterResize = 64;
constexpr std::size_t kHighestLoad = 80;

static_assert(sizeof(KeyedRow) * 100 / kLowestLoad < KeyIndex::kBytesPerRow);

}  // namespace

void KeyIndex::Add(const KeyedRow& entry) {
  Shard& shard = ShardOf(entry.key);
  if (shard.Find(entry.key) == nullptr) return shard.Insert(entry);
  repeats_.push_back(entry);
  repeats_are_sorted_ = false;
}

void KeyIndex::Replace(const KeyedRow& entry) {
  if (!repeats_.empty()) {
    for (KeyedRow& repeat : RepeatsOf(entry.key)) {
      if (std::exchange(repeat.row, {}).exists()) ++vacant_repeats_;
    }
    if (vacant_repeats_ > repeats_.size() / 4) DropVacantRepeats();
  }
  Shard& shard = ShardOf(entry.key);
  if (!entry.row.exists()) return shard.Erase(entry.key);
  KeyedRow* found = shard.Find(entry.key);
  if (found == nullptr) return shard.Insert(entry);
  found->row = entry.row;
}

void KeyIndex::Find(const KeyHash& key, std::vector<RowPlace>& rows) {
  if (const KeyedRow* found = ShardOf(key).Find(key)) rows.push_back(found->row);
  if (repeats_.empty()) return;
  for (const KeyedRow& repeat : RepeatsOf(key)) {
    if (repeat.row.exists()) rows.push_back(repeat.row);
  }
}

void KeyIndex::PrefetchAhead(std::span<const KeyedRow> changes, std::size_t index) {
  constexpr std::size_t kAhead = 16;
  if (index + kAhead >= changes.size()) return;
  const KeyHash& key = changes[index + kAhead].key;
  ShardOf(key).Prefetch(key);
}

void KeyIndex::RemoveFiles(const std::vector<bool>& files) {
  for (Shard& shard : shards_) shard.RemoveFiles(files);
  for (KeyedRow& repeat : repeats_) {
    if (repeat.row.exists() && files[repeat.row.file]) repeat.row = {};
  }
  DropVacantRepeats();
}

std::int64_t KeyIndex::rows() const {
  std::size_t rows = repeats_.size() - vacant_repeats_;
  for (const Shard& shard : shards_) rows += shard.size();
  return static_cast<std::int64_t>(rows);
}

std::ranges::subrange<std::deque<KeyedRow>::iterator> KeyIndex::RepeatsOf(const KeyHash& key) {
  if (!std::exchange(repeats_are_sorted_, true)) std::ranges::sort(repeats_, {}, &KeyedRow::key);
  return std::ranges::equal_range(repeats_, key, {}, &KeyedRow::key);
}

void KeyIndex::DropVacantRepeats() {
  std::erase_if(repeats_, [](const KeyedRow& repeat) { return !repeat.row.exists(); });
  vacant_repeats_ = 0;
}

KeyedRow* KeyIndex::Shard::Find(const KeyHash& key) {
  if (size_ == 0) return nullptr;
  KeyedRow& entry = At(Probe(key));
  return entry.row.exists() ? &entry : nullptr;
}

void KeyIndex::Shard::Insert(const KeyedRow& entry) {
  ++size_;
  if (size_ * 100 > capacity() * kHighestLoad) Rehash(PagesFor(size_));
  At(Probe(entry.key)) = entry;
}

void KeyIndex::Shard::Erase(const KeyHash& key) {
  if (size_ == 0) return;
  std::size_t hole = Probe(key);
  if (!At(hole).row.exists()) return;
  // Each later entry whose probe passes the hole moves into it, so that no probe ends early.
  for (std::size_t slot = After(hole); At(slot).row.exists(); slot = After(slot)) {
    const std::size_t home = Home(At(slot).key);
    const bool stays = hole < slot ? hole < home && home <= slot : hole < home || home <= slot;
    if (!stays) At(std::exchange(hole, slot)) = At(slot);
  }
  At(hole) = {};
  --size_;
  if (size_ * 100 < capacity() * kLowestLoad && PagesFor(size_) < pages_.size()) {
    Rehash(PagesFor(size_));
  }
}

void KeyIndex::Shard::Prefetch(const KeyHash& key) {
  if (size_ == 0) return;
  const std::size_t home = Home(key);
  __builtin_prefetch(&At(home));
  __builtin_prefetch(&At(After(After(home))).row);
}

void KeyIndex::Shard::RemoveFiles(const std::vector<bool>& files) {
  const std::size_t before = size_;
  for (const std::unique_ptr<Page>& page : pages_) {
    for (KeyedRow& entry : *page) {
      if (!entry.row.exists() || !files[entry.row.file]) continue;
      entry = {};
      --size_;
    }
  }
  if (size_ < before) Rehash(PagesFor(size_));
}

std::size_t KeyIndex::Shard::Home(const KeyHash& key) const {
  return ((key.low >> 32U) * capacity()) >> 32U;
}

std::size_t KeyIndex::Shard::Probe(const KeyHash& key) {
  std::size_t slot = Home(key);
  while (At(slot).row.exists() && At(slot).key != key) slot = After(slot);
  return slot;
}

std::size_t KeyIndex::Shard::PagesFor(std::size_t rows) {
  return ((rows * 100 / kLoadAfterResize) + kPageSlots - 1) / kPageSlots;
}

void KeyIndex::Shard::Rehash(std::size_t pages) {
  std::vector<std::unique_ptr<Page>> others(pages);
  for (std::unique_ptr<Page>& page : others) page = std::make_unique<Page>();
  pages_.swap(others);
  for (const std::unique_ptr<Page>& page : others) {
    for (const KeyedRow& entry : *page) {
      if (entry.row.exists()) At(Probe(entry.key)) = entry;
    }
  }
}

}  // namespace weir
