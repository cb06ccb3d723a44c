#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>

#include "weir/cli/invocation.h"
#include "weir/cli/json.h"
#include "weir/cli/report.h"
#include "weir/model/type.h"

namespace weir::cli {

/// Prints rows in one format. They are data, so nothing in them is masked.
class RowPrinter {
 public:
  /// Keeps the rows for the envelope if the report wants one, whatever the format.
  static std::unique_ptr<RowPrinter> Make(RowFormat format, const Schema& schema, Report& report);

  virtual ~RowPrinter() = default;

  virtual void Print(const arrow::RecordBatch& batch, std::int64_t row) = 0;
  /// Prints what was held back. Returns what belongs in the envelope's data.
  virtual Json::Members Finish() { return {}; }
};

}  // namespace weir::cli
