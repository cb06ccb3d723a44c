#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "weir/document/node.h"

// streamt reads YAML 1.1, and then converts between kinds as pydantic does.

namespace weir::streamt {

/// Gives each unquoted scalar of `root`, which was parsed from `source`, its kind in YAML 1.1:
/// `no` is a boolean there, and `1e3` a string. A date is no string, and is marked as a number.
void ResolveAsYaml11(Node& root, std::string_view source);

std::optional<std::string> TextOf(const Node& node);

/// Also of 0 and 1, and of a string such as "yes" or "f".
std::optional<bool> FlagOf(const Node& node);

/// Each is also true of a boolean, and of a string that spells such a number.
bool IsInteger(const Node& node);
bool IsNumber(const Node& node);

/// "a number", "a list": never the value itself.
std::string_view KindName(const Node& node);

}  // namespace weir::streamt
