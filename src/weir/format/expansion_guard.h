#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <utility>
#include <vector>

#include "weir/columnar/batch.h"
#include "weir/columnar/builder.h"

namespace weir {

/// Holds the columns of one chunk to kMaxExpandedBatchBytes, in any format. A few bytes may stand
/// for many: an empty element for a wide struct of nulls, a number for the name of a symbol, a row
/// of a container for a copy of its key. It looks only as memory is taken, so decoders pay nothing.
class ExpansionGuard final : private GrowthWatch {
 public:
  /// The columns must not be finished while it lives.
  explicit ExpansionGuard(std::vector<const ColumnBuilder*> columns)
      : columns_(std::move(columns)) {}

  /// Calls `append`, which adds one record to the columns from `first_row` on, and breaks it off if
  /// it is too much. After a fault, the caller truncates the columns.
  template <typename Append>
  std::optional<Fault> Admit(std::int32_t first_row, const Append& append) {
    first_row_ = first_row;
    ++records_;
    try {
      std::optional<Fault> fault = append();
      if (is_full_ && !fault) Check();
      return fault;
    } catch (const Exceeded&) {
      return Refusal();
    }
  }

 private:
  struct Exceeded : std::exception {};

  void BeforeGrowth(std::size_t bytes) override;
  void Check();
  static Fault Refusal();

  std::vector<const ColumnBuilder*> columns_;
  std::int32_t first_row_ = 0;
  std::int64_t records_ = 0;
  std::size_t unchecked_bytes_ = 0;
  /// The last check found the columns past the limit, so each record gets one.
  bool is_full_ = false;
};

}  // namespace weir
