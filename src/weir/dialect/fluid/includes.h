#pragma once

#include <string>

#include "weir/base/diagnostic.h"
#include "weir/document/node.h"

namespace weir::fluid {

/// Replaces each `{$ref: FILE}` or `{$ref: FILE#POINTER}` with what it names. No file is read from
/// outside the folder of `path`, which holds the contract.
void ExpandIncludes(Node& contract, const std::string& path, Diagnostics& diagnostics);

}  // namespace weir::fluid
