#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

#include "weir/connector/iceberg/keyed_row.h"

namespace weir {

/// Where each key's rows are. A key has one, unless another engine has written it again.
class KeyIndex {
 public:
  /// It never holds more than this for each row, apart from some 200 KiB.
  static constexpr std::int64_t kBytesPerRow = 48;

  /// The key keeps the rows that it has.
  void Add(const KeyedRow& entry);
  /// The key has just this row from now on, or none if it does not exist.
  void Replace(const KeyedRow& entry);
  /// Appends the key's rows to `rows`.
  void Find(const KeyHash& key, std::vector<RowPlace>& rows);
  /// For a loop over `changes` that is at `index`, whose waits for memory then overlap.
  void PrefetchAhead(std::span<const KeyedRow> changes, std::size_t index);
  /// `files` has a flag for every file that has a row here.
  void RemoveFiles(const std::vector<bool>& files);

  [[nodiscard]] std::int64_t rows() const;

 private:
  /// A hash table with linear probing. Each shard is resized alone, so that little is ever held
  /// twice; and in pages, so that the allocator can use again all that a resize frees.
  class Shard {
   public:
    /// Null if the key has no row.
    [[nodiscard]] KeyedRow* Find(const KeyHash& key);
    /// The key must have none.
    void Insert(const KeyedRow& entry);
    void Erase(const KeyHash& key);
    void Prefetch(const KeyHash& key);
    void RemoveFiles(const std::vector<bool>& files);

    [[nodiscard]] std::size_t size() const { return size_; }

   private:
    static constexpr std::size_t kPageSlots = 128;
    using Page = std::array<KeyedRow, kPageSlots>;

    [[nodiscard]] std::size_t capacity() const { return pages_.size() * kPageSlots; }
    [[nodiscard]] KeyedRow& At(std::size_t slot) {
      return (*pages_[slot / kPageSlots])[slot % kPageSlots];
    }
    [[nodiscard]] std::size_t After(std::size_t slot) const {
      return slot + 1 == capacity() ? 0 : slot + 1;
    }
    [[nodiscard]] std::size_t Home(const KeyHash& key) const;
    /// The slot that has the key, or else the free one where it belongs.
    [[nodiscard]] std::size_t Probe(const KeyHash& key);
    [[nodiscard]] static std::size_t PagesFor(std::size_t rows);
    void Rehash(std::size_t pages);

    std::vector<std::unique_ptr<Page>> pages_;
    std::size_t size_ = 0;
  };

  static constexpr unsigned kShardBits = 6;

  /// By the leading bits, so that keys in their order take one shard after another.
  [[nodiscard]] Shard& ShardOf(const KeyHash& key) {
    return shards_[key.high >> (64 - kShardBits)];
  }
  [[nodiscard]] std::ranges::subrange<std::deque<KeyedRow>::iterator> RepeatsOf(const KeyHash& key);
  void DropVacantRepeats();

  std::array<Shard, std::size_t{1} << kShardBits> shards_;
  /// The further rows of keys that have several, which would clog a hash table.
  std::deque<KeyedRow> repeats_;
  bool repeats_are_sorted_ = true;
  std::size_t vacant_repeats_ = 0;
};

}  // namespace weir
