#include "weir/columnar/mapper.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "weir/base/limits.h"
#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/columnar/arrow_type.h"
#include "weir/columnar/convert.h"
#include "weir/plan/changelog.h"

namespace weir {
namespace {

/// Whether each value is there, as a boolean column; null if all are.
Column Presence(const arrow::ArrayData& column) {
  if (!column.MayHaveNulls()) return nullptr;
  return arrow::ArrayData::Make(arrow::boolean(), column.length, {nullptr, column.buffers[0]}, 0);
}

/// The rows of a container count together.
void RejectLargeExplodes(const arrow::ArrayData& lists, const std::string& path, Batch& batch) {
  if (lists.child_data[0]->length <= kMaxExplodedRows) return;
  const std::span<const std::int32_t> offsets = ItemOffsets(lists);
  const std::vector<std::int32_t>& records = batch.record_of_row;
  for (std::size_t first = 0, end = 0; first < records.size(); first = end) {
    end = std::ranges::upper_bound(records, records[first]) - records.begin();
    const std::int64_t rows = offsets[end] - offsets[first];
    if (rows <= kMaxExplodedRows) continue;
    Fault fault{.field = path,
                .reason = fmt::format("it explodes into {} rows, more than the limit of {}",
                                      WithCommas(rows), WithCommas(kMaxExplodedRows))};
    batch.rejects.push_back({.record = records[first], .fault = std::move(fault)});
  }
}

}  // namespace

Mapper::Mapper(const Plan& plan, Schema stored)
    : plan_(&plan), stored_(std::move(stored)), arrow_schema_(ToArrow(stored_)) {}

Result<Column> Mapper::Follow(const SourcePath& path, const Batch& batch) const {
  Column column = path.from_element ? exploded_->child_data[0] : nullptr;
  for (const PathStep& step : path.steps) {
    if (const auto* key = std::get_if<std::string>(&step)) {
      WEIR_ASSIGN(column, MapValue(*column, *key));
    } else if (column) {
      WEIR_ASSIGN(column, StructField(*column, std::get<int>(step)));
    } else {
      column = batch.columns[std::get<int>(step)];
    }
  }
  return column;
}

Result<Mapper::Evaluated> Mapper::Read(const ReadOutput& read, const Field& declared,
                                       const Field& stored, bool skips_retractions,
                                       Batch& batch) const {
  const auto report = [&](std::int64_t row, Verdict verdict, const std::string& value,
                          const Type& type) {
    if (skips_retractions && Retracts(batch.changes[row])) return;
    const std::int32_t record =
        batch.record_of_row[read.from.from_element ? RowOfItem(*exploded_, row) : row];
    if (Landed(verdict)) {
      batch.adjustments.push_back({.record = record, .verdict = verdict});
    } else if (batch.rejects.empty() || batch.rejects.back().record != record) {
      batch.rejects.push_back(
          {.record = record,
           .fault = {.field = read.from.text, .value = value, .reason = Explain(verdict, type)}});
    }
  };
  WEIR_ASSIGN(Column column, Follow(read.from, batch));
  if (read.cast) {
    const Field cast{.type = *read.cast};
    column =
        ConvertColumn(*ConvertColumn(*column, read.source, cast, report), cast, declared, report);
  } else {
    column = ConvertColumn(*column, read.source, declared, report);
  }
  return Evaluated{.column = ConvertColumn(*column, declared, stored, report),
                   .per_element = read.from.from_element};
}

Result<Mapper::Evaluated> Mapper::Evaluate(const Output& output, const Field& stored,
                                           bool skips_retractions, Batch& batch) const {
  if (const auto* read = std::get_if<ReadOutput>(&output.origin)) {
    return Read(*read, output.field, stored, skips_retractions, batch);
  }
  const auto& built = std::get<BuiltOutput>(output.origin);
  Evaluated evaluated;
  if (built.null_with) {
    WEIR_ASSIGN(const Column source, Follow(*built.null_with, batch));
    evaluated = {.column = Presence(*source), .per_element = built.null_with->from_element};
  }
  for (std::size_t i = 0; i < built.fields.size(); ++i) {
    WEIR_ASSIGN(evaluated.fields.emplace_back(),
                Evaluate(built.fields[i], stored.type.children[i], skips_retractions, batch));
  }
  return evaluated;
}

Status Mapper::RejectNullKeys(const Output& output, Batch& batch) const {
  const auto* read = std::get_if<ReadOutput>(&output.origin);
  if (read == nullptr || !output.field.required || read->source.required) return {};
  WEIR_ASSIGN(const Column column, Follow(read->from, batch));
  if (!column->MayHaveNulls()) return {};
  for (std::int64_t row = 0; row < column->length; ++row) {
    if (!column->IsNull(row)) continue;
    Fault fault{.field = read->from.text,
                .reason = "the table's primary key needs it, but it is null or missing"};
    batch.rejects.push_back({.record = batch.record_of_row[row], .fault = std::move(fault)});
  }
  return {};
}

Status Mapper::Evaluate(Batch& batch) {
  changes_ = batch.changes;
  exploded_ = nullptr;
  if (plan_->explode) {
    WEIR_ASSIGN(exploded_, Follow(*plan_->explode, batch));
    RejectLargeExplodes(*exploded_, plan_->explode->text, batch);
  }
  outputs_.clear();
  const SinkSpec& sink = plan_->pipeline.sink;
  const bool retracts_by_key = !changes_.empty() && TakesOnlyKeysOfRetractions(sink);
  for (std::size_t i = 0; i < stored_.size(); ++i) {
    const Output& output = plan_->outputs[i];
    const bool is_key = std::ranges::contains(sink.primary_key, output.field.name);
    if (is_key) WEIR_TRY(RejectNullKeys(output, batch));
    WEIR_ASSIGN(outputs_.emplace_back(),
                Evaluate(output, stored_[i], retracts_by_key && !is_key, batch));
  }

  // An explode copies a record's columns for each element, so a large record takes many batches.
  constexpr std::int64_t kCopiedBytesPerBatch = 16 * kMiB;
  const auto copied_bytes = [](this const auto& self,
                               const std::vector<Evaluated>& outputs) -> std::int64_t {
    std::int64_t bytes = 0;
    for (const Evaluated& output : outputs) {
      if (output.column && !output.per_element)
        bytes += arrow::util::TotalBufferSize(*output.column);
      bytes += self(output.fields);
    }
    return bytes;
  };
  const std::int64_t all = copied_bytes(outputs_);
  // A null takes room in its column, and none in its record.
  const std::int64_t mean = all / std::max<std::int64_t>(std::ssize(batch.record_of_row), 1);
  rows_per_batch_ =
      1 + (kCopiedBytesPerBatch / (1 + std::min(all, std::max(batch.largest_record_bytes, mean))));
  return {};
}

Result<Column> Mapper::Assemble(const Evaluated& output,
                                const std::shared_ptr<arrow::DataType>& type,
                                Selection selection) const {
  const std::span<const std::int32_t> indices =
      output.per_element ? selection.elements : selection.rows;
  Column column = output.column;
  // Indices that ascend without repeats, and are as many as the values, select them all.
  const bool may_repeat = exploded_ && !output.per_element;
  if (column && (may_repeat || std::ssize(indices) != column->length)) {
    WEIR_ASSIGN(column, Gather(column, indices));
  }
  if (output.fields.empty()) return column;

  Column built =
      arrow::ArrayData::Make(type, std::ssize(indices), {column ? column->buffers[1] : nullptr});
  for (int i = 0; i < type->num_fields(); ++i) {
    WEIR_ASSIGN(built->child_data.emplace_back(),
                Assemble(output.fields[i], type->field(i)->type(), selection));
  }
  return built;
}

Status Mapper::EmitSelection(Selection selection, const RowConsumer& consume) const {
  if (selection.rows.empty()) return {};
  arrow::ArrayDataVector columns;
  for (int i = 0; i < arrow_schema_->num_fields(); ++i) {
    WEIR_ASSIGN(columns.emplace_back(),
                Assemble(outputs_[i], arrow_schema_->field(i)->type(), selection));
  }
  std::span<const ChangeKind> changes = changes_;
  std::vector<ChangeKind> gathered;
  if (!changes.empty() && (exploded_ || changes.size() != selection.rows.size())) {
    for (const std::int32_t row : selection.rows) gathered.push_back(changes_[row]);
    changes = gathered;
  }
  return consume(
      arrow::RecordBatch::Make(arrow_schema_, std::ssize(selection.rows), std::move(columns)),
      changes);
}

Status Mapper::Screen(Batch& batch, const RowScreen& screen) {
  std::vector<std::int32_t> rows(batch.record_of_row.size());
  std::ranges::iota(rows, 0);
  return Emit(rows, [&](const auto& output, std::span<const ChangeKind> changes) {
    screen(*output, changes, [&](std::int64_t row, Fault fault) {
      const std::int32_t record = batch.record_of_row[exploded_ ? selected_rows_[row] : row];
      batch.rejects.push_back({.record = record, .fault = std::move(fault)});
    });
    return Status();
  });
}

Status Mapper::Emit(std::span<const std::int32_t> rows, const RowConsumer& consume) {
  if (!exploded_) return EmitSelection({.rows = rows}, consume);

  const auto flush = [&] {
    const Status emitted =
        EmitSelection({.rows = selected_rows_, .elements = selected_elements_}, consume);
    selected_rows_.clear();
    selected_elements_.clear();
    return emitted;
  };
  const std::span<const std::int32_t> offsets = ItemOffsets(*exploded_);
  for (const std::int32_t row : rows) {
    for (std::int32_t element = offsets[row]; element < offsets[row + 1]; ++element) {
      selected_rows_.push_back(row);
      selected_elements_.push_back(element);
      if (selected_rows_.size() == rows_per_batch_) WEIR_TRY(flush());
    }
  }
  return flush();
}

}  // namespace weir
