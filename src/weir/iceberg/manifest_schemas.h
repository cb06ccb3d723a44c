#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "weir/iceberg/partition.h"

// The Avro schemas that weir writes, which are those of format version 2.

namespace weir::iceberg {

nlohmann::json ManifestSchema(const PartitionSpec& spec);
std::string ManifestListSchema();

}  // namespace weir::iceberg
