#pragma once

#include <cstdint>
#include <span>

#include "weir/base/result.h"
#include "weir/columnar/batch.h"
#include "weir/model/pipeline.h"

namespace weir {

/// Makes deletes of a batch's `rows` that are tombstones, which ascend and have a null value, and
/// upserts of the others. A delete gets the value's fields that the record's key stands for.
Status ApplyTombstones(const SourceSpec& source, std::span<const std::int32_t> rows, Batch& batch);

}  // namespace weir
