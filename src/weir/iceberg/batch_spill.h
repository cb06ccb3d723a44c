#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <utility>

#include "weir/base/result.h"
#include "weir/storage/local.h"

namespace weir::iceberg {

/// Batches of one schema, compressed, in a file of the temporary folder. It has no name, and so
/// never outlives the process.
class BatchSpill {
 public:
  struct Extent {
    std::int64_t offset = 0;
    std::int64_t bytes = 0;
  };

  static Result<BatchSpill> Create(std::shared_ptr<arrow::Schema> schema);

  [[nodiscard]] Result<Extent> Append(const arrow::RecordBatch& batch);
  [[nodiscard]] Result<std::shared_ptr<arrow::RecordBatch>> Read(Extent extent) const;

 private:
  BatchSpill(std::shared_ptr<arrow::Schema> schema, LocalFile file)
      : schema_(std::move(schema)), file_(std::move(file)) {}

  std::shared_ptr<arrow::Schema> schema_;
  LocalFile file_;
  std::int64_t size_ = 0;
};

}  // namespace weir::iceberg
