#pragma once

#include <optional>
#include <string>

#include "weir/base/diagnostic.h"
#include "weir/model/pipeline.h"

// The job's Iceberg table. Each function takes a sink that is one.

namespace weir::flink {

/// Refuses the tables that Flink cannot write, and warns of what it leaves undone.
void CheckTargetTable(const SinkSpec& sink, Diagnostics& diagnostics);

/// Warns where CreateTable() falls short of the table that weir creates.
void WarnOfCreation(const SinkSpec& sink, Diagnostics& diagnostics);

/// Nothing if Flink's DDL cannot say the table.
std::optional<std::string> CreateTable(const SinkSpec& sink);

/// Those of the INSERT.
Properties SinkOptions(const Pipeline& pipeline);

}  // namespace weir::flink
