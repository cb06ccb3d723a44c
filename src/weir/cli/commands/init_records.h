#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "weir/base/result.h"
#include "weir/model/pipeline.h"

// Reads samples through the sources that a run uses. Nothing is committed.

namespace weir::cli {

/// Gets a record's value, and what says where the record is. Tombstones are passed over.
using RecordVisitor =
    std::function<Status(std::string_view value, const std::function<std::string()>& locate)>;

/// The lines of what `--input` takes. Returns whether it stopped short of the end.
Result<bool> VisitLines(const std::string& path, std::optional<std::int64_t> limit,
                        const RecordVisitor& visit);

/// About `limit` records, shared among the partitions: the oldest and the newest of each. Returns
/// whether there are others.
Result<bool> VisitTopic(const KafkaSourceSpec& topic, std::int64_t limit,
                        const RecordVisitor& visit);

}  // namespace weir::cli
