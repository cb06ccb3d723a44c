#pragma once

#include <string>
#include <string_view>

#include "weir/document/node.h"

namespace weir {

/// `text` as a scalar on one line, which readers of YAML 1.1 and 1.2 both take for that string,
/// as a key or a value, in block or flow style.
std::string YamlString(std::string_view text);

/// A document in block style, or indented, in the order of its members. Both end in a newline.
std::string EmitYaml(const Node& document);
std::string EmitJson(const Node& document);

}  // namespace weir
