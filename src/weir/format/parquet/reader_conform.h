#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <optional>

#include "weir/base/result.h"
#include "weir/model/type.h"

namespace weir {

/// The model's nearest field to one that Arrow read from a Parquet file, with its id.
Field FromStored(const arrow::Field& stored);

/// Which of `stored` is `wanted`: by id where both sides have ids, and otherwise by name. It
/// tries `guess` first, so that a wide table in the usual order takes no search.
std::optional<int> FindStored(const arrow::FieldVector& stored, const Field& wanted,
                              std::size_t guess = 0);

/// A batch as a file stores it, in the Arrow form of `schema`. An error names only the field.
Result<std::shared_ptr<arrow::RecordBatch>> Conform(const arrow::RecordBatch& stored,
                                                    const Schema& schema);

}  // namespace weir
