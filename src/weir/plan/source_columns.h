#pragma once

#include <string_view>

#include "weir/base/diagnostic.h"
#include "weir/model/pipeline.h"

namespace weir {

/// As a contract spells it, and Flink's Kafka connector too.
std::string_view MetadataName(MetadataKind kind);

/// The value's fields, then the key's with their prefix, then the metadata columns. Reports those
/// whose names clash.
Schema SourceColumns(const SourceSpec& source, Diagnostics& diagnostics);

}  // namespace weir
