#pragma once

#include <memory>

#include "weir/connector/file/byte_stream.h"
#include "weir/connector/file/cutter.h"

namespace weir::file {

/// Cuts JSON arrays and pretty-printed records. A position stands at the end of a record, before
/// any closing bracket, so an array that is saved again with more elements has grown.
std::unique_ptr<Cutter> MakeJsonStreamCutter(ByteStream stream);

}  // namespace weir::file
