#include "weir/format/expansion_guard.h"

#include <fmt/format.h>

#include "weir/base/limits.h"
#include "weir/base/units.h"

namespace weir {

void ExpansionGuard::BeforeGrowth(std::size_t bytes) {
  constexpr std::size_t kBytesBetweenChecks = 64 * kMiB;
  unchecked_bytes_ += bytes;
  if (unchecked_bytes_ < kBytesBetweenChecks) return;
  unchecked_bytes_ = 0;
  Check();
}

void ExpansionGuard::Check() {
  // A record that takes no more is never blamed for those before it.
  constexpr std::int64_t kModestBytes = 64 * kKiB;
  std::int64_t own = 0;
  std::int64_t all = 0;
  for (const ColumnBuilder* column : columns_) {
    // Any record has a slot in each column, so a wide table is not held against it.
    const std::int64_t slots = column->BytesOfNull();
    own += column->BytesFrom(first_row_) - slots;
    all += column->BytesFrom(0) - (records_ * slots);
  }
  is_full_ = all > kMaxExpandedBatchBytes;
  if (is_full_ && own > kModestBytes) throw Exceeded();
}

Fault ExpansionGuard::Refusal() {
  return {.reason = fmt::format("as columns, its batch expands to more than the limit of {}",
                                FormatSize(kMaxExpandedBatchBytes))};
}

}  // namespace weir
