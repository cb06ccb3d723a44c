#pragma once

#include <arrow/type_fwd.h>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/batch_spill.h"

namespace weir::iceberg {

/// The given rows, in that order.
Result<std::shared_ptr<arrow::RecordBatch>> TakeRows(
    const std::shared_ptr<arrow::RecordBatch>& batch, std::span<const std::int32_t> rows);

/// Brings the rows of each group together, in their order. A row's group is in its last column, an
/// int32 that is not negative.
///
/// What does not fit in memory is dealt into piles on the disk, by one digit of the group's number.
/// Each pile is then grouped in the same way, by the next digit.
class RowGrouper {
 public:
  using Consumer =
      std::function<Status(std::int32_t group, const std::shared_ptr<arrow::RecordBatch>& rows)>;

  /// It holds about `memory_bytes` at most.
  explicit RowGrouper(std::int64_t memory_bytes) : memory_bytes_(memory_bytes) {}

  [[nodiscard]] Status Add(std::shared_ptr<arrow::RecordBatch> batch);
  /// Passes on all rows, one group after another, each in one or more batches. It ends up empty.
  [[nodiscard]] Status Drain(const Consumer& consume);

  [[nodiscard]] bool empty() const { return held_.empty() && !spill_; }

 private:
  static constexpr int kDigitBits = 6;

  struct Pile {
    std::vector<BatchSpill::Extent> extents;
    /// Of its first row.
    std::int32_t group = 0;
    bool has_other_groups = false;
  };

  /// Empties the memory, in batches of a bounded size whose rows have one key.
  Status PassOnSorted(const std::function<std::int32_t(std::int32_t group)>& key_of,
                      const Consumer& consume);
  Status Deal();
  Status DrainPile(const Pile& pile, const BatchSpill& spill, const Consumer& consume) const;

  std::int64_t memory_bytes_;
  /// Which digit deals the rows, counting from the lowest.
  int digit_ = 0;
  arrow::RecordBatchVector held_;
  std::int64_t held_bytes_ = 0;
  std::optional<BatchSpill> spill_;
  std::array<Pile, 1 << kDigitBits> piles_;
};

}  // namespace weir::iceberg
