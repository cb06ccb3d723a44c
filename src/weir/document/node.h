#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/diagnostic.h"

namespace weir {

enum class NodeKind : std::uint8_t {
  /// What looking up a missing key gives.
  kAbsent,
  kNull,
  kBoolean,
  kNumber,
  kString,
  kList,
  kObject,
};

/// A value of a YAML or JSON document, with its place in the file.
struct Node {
  NodeKind kind = NodeKind::kAbsent;
  /// It comes from the command line, where quotes are awkward, so `text` also serves as a string.
  bool from_flag = false;
  /// A scalar as it was written, less its quotes and escapes.
  std::string text;
  /// A list's items or an object's members, in the order of the file.
  std::vector<Node> children;
  Location location;
  /// Members only.
  std::string key;
  Location key_location;

  /// The member of that name. Absent if there is none, so that look-ups chain.
  const Node& operator[](std::string_view name) const;
  [[nodiscard]] Node* Find(std::string_view name);

  /// These two are empty for a node of another kind.
  [[nodiscard]] std::span<const Node> items() const;
  [[nodiscard]] std::span<const Node> members() const;

  [[nodiscard]] bool exists() const { return kind != NodeKind::kAbsent; }
  [[nodiscard]] bool is_list() const { return kind == NodeKind::kList; }
  [[nodiscard]] bool is_object() const { return kind == NodeKind::kObject; }
  [[nodiscard]] bool is_string() const { return kind == NodeKind::kString || from_flag; }
  [[nodiscard]] bool is_true() const;
  /// Numbers only.
  [[nodiscard]] long double number() const;

  /// Where a message points: at a scalar itself, and at the key of a list or object that has one.
  [[nodiscard]] const Location& place() const {
    return key.empty() || !(is_list() || is_object()) ? location : key_location;
  }
};

/// The kind of an unquoted scalar, by the core schema of YAML 1.2.
NodeKind KindOfPlainScalar(std::string_view text);

/// A user's text for a message: in quotes, shortened, and with no secret.
std::string Quoted(std::string_view text);

/// For a message: "a list", "the number 12".
std::string Describe(const Node& node);

/// `text` in quotes, with only the escapes that JSON requires, each in its shortest form.
std::string JsonLiteral(std::string_view text);

/// The same value in JSON.
std::string ToJsonText(const Node& node);

/// The hint for a name that is none of `choices`: the nearest one, or else a list of them.
std::string SuggestChoice(std::string_view name, std::span<const std::string> choices);

}  // namespace weir
