#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "weir/base/result.h"
#include "weir/iceberg/catalog.h"
#include "weir/iceberg/live_rows.h"

namespace weir::iceberg {

/// The rows of a table's current snapshot, under its current schema, in the order of their commits.
class TableScan {
 public:
  /// Refuses files that are not Parquet.
  static Result<TableScan> Plan(const Table& table);

  [[nodiscard]] const Schema& schema() const { return schema_; }
  /// Null after the last.
  [[nodiscard]] Result<std::shared_ptr<arrow::RecordBatch>> Next();

 private:
  Schema schema_;
  std::unique_ptr<LiveRows> rows_;
};

}  // namespace weir::iceberg
