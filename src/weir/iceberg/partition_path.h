#pragma once

#include <span>
#include <string>

#include "weir/iceberg/partition.h"

namespace weir::iceberg {

/// `day=2024-03-01/id_bucket=7/`, as Iceberg's Java library names them, but for long names, which
/// are cut. Readers take a file's partition from its manifest, so two may share a folder.
std::string PartitionFolders(const PartitionSpec& spec, std::span<const PartitionValue> values);

}  // namespace weir::iceberg
