#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weir/document/node.h"

/// A document's values as JSON Schema sees them, and as its errors name them.
namespace weir::json_schema {

/// A value under validation, and the way to it.
struct Place {
  const Node& node;
  const Place* parent = nullptr;

  [[nodiscard]] Place Child(const Node& child) const { return {.node = child, .parent = this}; }
  /// RFC 6901.
  [[nodiscard]] std::string Pointer() const;
  [[nodiscard]] std::string Name() const;
};

/// A text that two values share exactly if JSON Schema calls them equal.
std::string Canonical(const Node& node);
bool Equals(const Node& value, const Node& expected);
bool HasType(const Node& node, std::string_view type);
std::int64_t CountCharacters(std::string_view utf8);

/// The items of a list, or else the one value.
std::span<const Node> OneOrMany(const Node& node);
std::vector<std::string> Collect(std::span<const Node> nodes, std::string Node::* part);

/// A scalar in quotes, or else its kind.
std::string Show(const Node& node);
/// The error of a value that has none of `types`.
Diagnostic WrongType(const Place& at, std::span<const std::string> types);

}  // namespace weir::json_schema
