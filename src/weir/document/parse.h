#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "weir/base/limits.h"
#include "weir/base/result.h"
#include "weir/document/node.h"

namespace weir {

enum class Syntax : std::uint8_t { kYaml, kJson };

/// One document, with aliases and merge keys resolved. Its locations name `file`.
Result<Node> ParseDocument(std::string_view text, Syntax syntax, const std::string& file);

}  // namespace weir
