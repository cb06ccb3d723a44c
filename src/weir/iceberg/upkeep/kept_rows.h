#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace weir::iceberg {

/// Some of the rows of a file, at a bit each.
class KeptRows {
 public:
  void Add(std::int64_t position);
  [[nodiscard]] bool Has(std::int64_t position) const;
  /// For each of `positions` that is kept, how many kept rows precede it. They must ascend.
  [[nodiscard]] std::vector<std::int64_t> RanksOf(std::span<const std::int64_t> positions) const;

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace weir::iceberg
