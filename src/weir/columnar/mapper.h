#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "weir/base/result.h"
#include "weir/columnar/batch.h"
#include "weir/columnar/navigate.h"
#include "weir/columnar/screen.h"
#include "weir/plan/plan.h"

namespace weir {

/// Gets a change for each row of a changelog, and otherwise none.
using RowConsumer =
    std::function<Status(const std::shared_ptr<arrow::RecordBatch>&, std::span<const ChangeKind>)>;

/// Turns decoded records into output rows, in two steps: every value is read and converted before
/// any row is made, so that a bad record yields none.
class Mapper {
 public:
  /// `stored` is the plan's outputs in the types of the target. The plan must outlive the mapper.
  Mapper(const Plan& plan, Schema stored);

  /// Adds to the batch's rejects and adjustments.
  [[nodiscard]] Status Evaluate(Batch& batch);

  /// Rejects each record of the evaluated batch that has an output row which `screen` refuses.
  [[nodiscard]] Status Screen(Batch& batch, const RowScreen& screen);

  /// Yields the output rows of the given rows of the evaluated batch, which ascend.
  [[nodiscard]] Status Emit(std::span<const std::int32_t> rows, const RowConsumer& consume);

 private:
  /// An output before the explode: a value for each record, or for each element.
  struct Evaluated {
    /// For a built struct, whether it is there; null if it always is.
    Column column;
    bool per_element = false;
    std::vector<Evaluated> fields;
  };

  /// The record's row and the element behind each output row.
  struct Selection {
    std::span<const std::int32_t> rows;
    std::span<const std::int32_t> elements;
  };

  [[nodiscard]] Result<Column> Follow(const SourcePath& path, const Batch& batch) const;
  /// With `skips_retractions`, it does not matter how their values convert.
  [[nodiscard]] Result<Evaluated> Evaluate(const Output& output, const Field& stored,
                                           bool skips_retractions, Batch& batch) const;
  [[nodiscard]] Result<Evaluated> Read(const ReadOutput& read, const Field& declared,
                                       const Field& stored, bool skips_retractions,
                                       Batch& batch) const;
  /// Only a key is required although its source may be null, and converting would hide the null.
  [[nodiscard]] Status RejectNullKeys(const Output& output, Batch& batch) const;
  [[nodiscard]] Result<Column> Assemble(const Evaluated& output,
                                        const std::shared_ptr<arrow::DataType>& type,
                                        Selection selection) const;
  [[nodiscard]] Status EmitSelection(Selection selection, const RowConsumer& consume) const;

  const Plan* plan_;
  Schema stored_;
  std::shared_ptr<arrow::Schema> arrow_schema_;

  Column exploded_;
  std::vector<Evaluated> outputs_;
  std::vector<ChangeKind> changes_;
  std::size_t rows_per_batch_ = 0;
  std::vector<std::int32_t> selected_rows_;
  std::vector<std::int32_t> selected_elements_;
};

}  // namespace weir
