#pragma once

#include <span>
#include <string>
#include <string_view>

#include "weir/base/result.h"
#include "weir/document/assignment.h"
#include "weir/document/node.h"

namespace weir {

/// Reads a YAML or JSON file, and registers the secrets in it, also when it fails.
Result<Node> LoadDocument(const std::string& path);

/// The same for `text`, which has been read from `path`, with `assignments` applied. A wrong one is
/// kUsage.
Result<Node> ReadDocument(std::string_view text, const std::string& path,
                          std::span<const Assignment> assignments);

}  // namespace weir
