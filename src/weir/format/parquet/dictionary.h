#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "weir/columnar/growing_buffer.h"

namespace weir::pq {

/// Numbers the different values of a column chunk, by their plain encoding.
class Dictionary {
 public:
  /// Beyond this its table falls out of the processor's cache, and plain values cost less.
  static constexpr std::size_t kMostEntries = 1U << 17U;

  Dictionary(std::size_t width, std::size_t most_bytes);

  /// Appends the number of each of `count` values. If they do not fit, it appends none, returns
  /// false, and must be given no more.
  bool Index(std::string_view plain, std::size_t count, std::vector<std::uint32_t>& indices);

  /// Appends the plain values that have these numbers.
  void Expand(std::span<const std::uint32_t> indices, GrowingBuffer& out) const;

  /// Whether a column would overfill it, if its entries came from so many random draws.
  [[nodiscard]] bool WouldOverflow(std::size_t draws) const;

  [[nodiscard]] std::size_t size() const { return size_; }
  /// The dictionary's page.
  [[nodiscard]] std::string_view plain() const { return entries_.view(); }
  [[nodiscard]] std::size_t held_bytes() const;

 private:
  /// `Width` is a constant where it can be.
  template <typename Width>
  bool IndexAll(std::string_view plain, Width width, std::uint32_t* indices);
  template <typename Width>
  bool Find(std::string_view value, std::uint64_t hash, Width width, std::uint32_t& index);
  [[nodiscard]] std::string_view EntryAt(std::size_t index, std::size_t width) const;
  bool Add(std::string_view value);
  void Place(std::size_t index);

  std::size_t width_;
  std::size_t most_bytes_;
  std::size_t size_ = 0;
  GrowingBuffer entries_;
  /// Of byte arrays: where each begins, and where the last ends.
  std::vector<std::uint32_t> starts_{0};
  /// Zero if empty; else one more than an entry's number, below some bits of its hash.
  std::vector<std::uint32_t> slots_;
};

}  // namespace weir::pq
