#pragma once

#include <cstdint>
#include <memory>

#include "weir/base/result.h"
#include "weir/columnar/screen.h"
#include "weir/connector/iceberg/target.h"
#include "weir/connector/sink.h"
#include "weir/model/iceberg.h"

// All of these are for a target that is prepared. What the writers seal is an IcebergStaged.

namespace weir {

Result<std::unique_ptr<Writer>> MakeAppendWriter(const IcebergTarget& target,
                                                 std::int64_t buffer_bytes);

/// For a table with a key. All writers of a run hash their keys with one `seed`.
Result<std::unique_ptr<Writer>> MakeUpsertWriter(const IcebergTarget& target, DeleteMode deletes,
                                                 std::uint64_t seed, std::int64_t buffer_bytes);

/// Refuses the rows that have a null in their key.
RowScreen MakeKeyScreen(const IcebergTarget& target);

/// The fields of the target's key.
Schema KeyFields(const IcebergTarget& target);

}  // namespace weir
