#pragma once

#include <string>
#include <string_view>

#include "weir/dialect/streamt/files.h"
#include "weir/document/node.h"

namespace weir::streamt {

/// Reports each way in which `node` differs from a shape of the grammar. `path` leads to it from
/// the root of its file. No message shows a value, but for a misspelt choice.
void CheckShape(const Node& node, std::string_view shape, const std::string& path,
                ProjectFiles& files);

}  // namespace weir::streamt
