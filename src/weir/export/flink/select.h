#pragma once

#include <string>

#include "weir/export/flink/records.h"
#include "weir/plan/plan.h"

namespace weir::flink {

/// The plan's outputs, from the Kafka table of that quoted name.
std::string SelectOutputs(const Plan& plan, const Records& records, const std::string& table);

/// The source columns as the contract declares them. The one numbered `event_time` is the table's
/// column for that.
std::string SelectSource(const Plan& plan, const Records& records, const std::string& table,
                         int event_time);

/// One source column, for a computed column of the Kafka table.
std::string ComputeColumn(const Plan& plan, const Records& records, int column);

}  // namespace weir::flink
