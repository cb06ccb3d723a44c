#pragma once

#include <string>

#include "weir/base/result.h"
#include "weir/iceberg/partition.h"

// The Avro schemas that weir writes, which are those of format version 2.

namespace weir::iceberg {

Result<std::string> ManifestSchema(const PartitionSpec& spec);
const std::string& ManifestListSchema();

}  // namespace weir::iceberg
