#include "weir/iceberg/row_grouper.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/compute/api_vector.h>
#include <arrow/datum.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>

#include <algorithm>
#include <numeric>
#include <string_view>
#include <utility>

#include "weir/base/arrow_status.h"
#include "weir/base/units.h"

namespace weir::iceberg {
namespace {

constexpr std::string_view kAction = "group rows by partition";
constexpr std::int64_t kPieceBytes = kMiB;
/// What sorting takes for each row.
constexpr std::int64_t kSortingBytes = 12;

std::span<const std::int32_t> GroupsOf(const arrow::RecordBatch& batch) {
  return {batch.column_data().back()->GetValues<std::int32_t>(1),
          static_cast<std::size_t>(batch.num_rows())};
}

/// What arrays take besides their values, which counts in a batch of few rows.
std::int64_t Overhead(const arrow::ArrayDataVector& arrays) {
  constexpr std::int64_t kArrayBytes = 768;
  std::int64_t bytes = 0;
  for (const auto& array : arrays) bytes += kArrayBytes + Overhead(array->child_data);
  return bytes;
}

}  // namespace

Result<std::shared_ptr<arrow::RecordBatch>> TakeRows(
    const std::shared_ptr<arrow::RecordBatch>& batch, std::span<const std::int32_t> rows) {
  const auto indices =
      arrow::ArrayData::Make(arrow::int32(), std::ssize(rows),
                             {nullptr, arrow::Buffer::Wrap(rows.data(), rows.size())}, 0);
  WEIR_ASSIGN(
      const arrow::Datum taken,
      FromArrow(arrow::compute::Take(batch, indices, arrow::compute::TakeOptions::NoBoundsCheck()),
                kAction));
  return taken.record_batch();
}

Status RowGrouper::Add(std::shared_ptr<arrow::RecordBatch> batch) {
  // The rows are there twice while they are joined into one batch.
  held_bytes_ += (2 * arrow::util::TotalBufferSize(*batch)) + Overhead(batch->column_data()) +
                 (kSortingBytes * batch->num_rows());
  held_.push_back(std::move(batch));
  return held_bytes_ < memory_bytes_ ? Status() : Deal();
}

Status RowGrouper::Drain(const Consumer& consume) {
  if (!spill_) return PassOnSorted(std::identity(), consume);
  WEIR_TRY(Deal());
  const BatchSpill spill = *std::exchange(spill_, std::nullopt);
  for (Pile& pile : piles_) WEIR_TRY(DrainPile(std::exchange(pile, {}), spill, consume));
  return {};
}

Status RowGrouper::PassOnSorted(const std::function<std::int32_t(std::int32_t)>& key_of,
                                const Consumer& consume) {
  if (held_.empty()) return {};
  WEIR_ASSIGN(const auto batch, FromArrow(arrow::ConcatenateRecordBatches(held_), kAction));
  held_.clear();
  held_bytes_ = 0;
  std::vector<std::int32_t> keys(batch->num_rows());
  std::ranges::transform(GroupsOf(*batch), keys.begin(), key_of);

  // A counting sort: the keys are few, and it keeps the rows' order.
  std::vector<std::int32_t> starts(std::ranges::max(keys) + 2);
  for (const std::int32_t key : keys) ++starts[key + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::int32_t> ends = starts;
  std::vector<std::int32_t> order(keys.size());
  for (std::int32_t row = 0; row < std::ssize(keys); ++row) order[ends[keys[row]]++] = row;

  const std::int64_t step =
      1 + (batch->num_rows() * kPieceBytes / arrow::util::TotalBufferSize(*batch));
  for (std::int32_t key = 0; key + 1 < std::ssize(starts); ++key) {
    for (std::int64_t first = starts[key]; first < ends[key]; first += step) {
      const auto rows = std::span(order).subspan(first, std::min(step, ends[key] - first));
      WEIR_ASSIGN(const auto piece, TakeRows(batch, rows));
      WEIR_TRY(consume(key, piece));
    }
  }
  return {};
}

Status RowGrouper::Deal() {
  if (!spill_) {
    WEIR_ASSIGN(spill_, BatchSpill::Create(held_.front()->schema()));
  }
  const auto digit_of = [&](std::int32_t group) {
    return (group >> (digit_ * kDigitBits)) & ((1 << kDigitBits) - 1);
  };
  return PassOnSorted(digit_of, [&](std::int32_t digit, const auto& rows) -> Status {
    Pile& pile = piles_[digit];
    const std::span<const std::int32_t> groups = GroupsOf(*rows);
    if (pile.extents.empty()) pile.group = groups.front();
    if (std::ranges::count(groups, pile.group) < std::ssize(groups)) pile.has_other_groups = true;
    WEIR_ASSIGN(pile.extents.emplace_back(), spill_->Append(*rows));
    return {};
  });
}

Status RowGrouper::DrainPile(const Pile& pile, const BatchSpill& spill,
                             const Consumer& consume) const {
  RowGrouper finer(memory_bytes_);
  finer.digit_ = digit_ + 1;
  for (const BatchSpill::Extent& extent : pile.extents) {
    WEIR_ASSIGN(auto rows, spill.Read(extent));
    WEIR_TRY(pile.has_other_groups ? finer.Add(std::move(rows)) : consume(pile.group, rows));
  }
  return finer.Drain(consume);
}

}  // namespace weir::iceberg
