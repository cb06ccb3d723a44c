#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>

namespace weir {

/// The memory that a batch's rows take, which for a slice is less than its buffers have. Its
/// columns have the Arrow form of weir's types.
std::int64_t RowBytes(const arrow::RecordBatch& batch);

}  // namespace weir
