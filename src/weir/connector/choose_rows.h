#pragma once

#include <arrow/record_batch.h>

#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "weir/base/result.h"
#include "weir/columnar/navigate.h"

namespace weir {

/// `chosen` ascends with no repeat. Nothing is copied if it has them all.
inline Result<std::shared_ptr<arrow::RecordBatch>> ChooseRows(
    const arrow::RecordBatch& rows, std::span<const std::int32_t> chosen) {
  arrow::ArrayDataVector columns = rows.column_data();
  if (std::ssize(chosen) != rows.num_rows()) {
    for (Column& column : columns) {
      WEIR_ASSIGN(column, Gather(column, chosen));
    }
  }
  return arrow::RecordBatch::Make(rows.schema(), std::ssize(chosen), std::move(columns));
}

}  // namespace weir
