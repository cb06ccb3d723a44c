#pragma once

#include <string>

#include "weir/base/diagnostic.h"
#include "weir/model/pipeline.h"

// The job's Iceberg catalog. Each function takes a pipeline whose target is in a REST catalog.

namespace weir::flink {

/// Refuses the names that Flink cannot hold, and warns of those that it may not find.
void CheckTableName(const SinkSpec& sink, Diagnostics& diagnostics);

std::string CreateCatalog(const Pipeline& pipeline);

/// These two are quoted, and name their catalog.
std::string DatabaseName(const IcebergSinkSpec& table);
std::string TableName(const IcebergSinkSpec& table);

}  // namespace weir::flink
