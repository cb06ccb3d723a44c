#include "weir/document/json_schema_values.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "weir/base/text.h"

namespace weir::json_schema {
namespace {

std::string_view TypeInWords(std::string_view type) {
  static const std::map<std::string_view, std::string_view> words = {
      {"array", "a list"},    {"boolean", "true or false"}, {"integer", "a whole number"},
      {"number", "a number"}, {"object", "an object"},      {"string", "a string"}};
  return words.contains(type) ? words.at(type) : type;
}

}  // namespace

std::string Place::Pointer() const {
  if (parent == nullptr) return {};
  std::string pointer = parent->Pointer() + "/";
  if (parent->node.is_list()) return pointer + std::to_string(&node - parent->node.children.data());
  for (const char c : node.key) {
    if (c == '~' || c == '/') {
      pointer += c == '~' ? "~0" : "~1";
    } else {
      pointer += c;
    }
  }
  return pointer;
}

std::string Place::Name() const {
  if (parent == nullptr) return "the document";
  return parent->node.is_list() ? "an item of " + parent->Name() : Quoted(node.key);
}

std::string Canonical(const Node& node) {
  std::vector<std::string> parts;
  for (const Node& child : node.children) {
    parts.push_back(fmt::format("{:?}:{}", child.key, Canonical(child)));
  }
  switch (node.kind) {
    case NodeKind::kAbsent:
    case NodeKind::kNull: return "null";
    case NodeKind::kBoolean: return Lowercase(node.text);
    case NodeKind::kNumber: return fmt::format("{:.21g}", node.number() + 0.0L);
    case NodeKind::kString: return fmt::format("{:?}", node.text);
    case NodeKind::kList: return fmt::format("[{}]", fmt::join(parts, ","));
    case NodeKind::kObject: break;
  }
  std::ranges::sort(parts);
  return fmt::format("{{{}}}", fmt::join(parts, ","));
}

bool Equals(const Node& value, const Node& expected) {
  if (expected.is_string()) return value.is_string() && value.text == expected.text;
  return Canonical(value) == Canonical(expected);
}

bool HasType(const Node& node, std::string_view type) {
  if (type == "string") return node.is_string();
  switch (node.kind) {
    case NodeKind::kNull: return type == "null";
    case NodeKind::kBoolean: return type == "boolean";
    case NodeKind::kNumber:
      return type == "number" || (type == "integer" && std::fmod(node.number(), 1.0L) == 0);
    case NodeKind::kList: return type == "array";
    case NodeKind::kObject: return type == "object";
    default: return false;
  }
}

std::span<const Node> OneOrMany(const Node& node) {
  return node.is_list() ? node.items() : std::span(&node, 1);
}

std::vector<std::string> Collect(std::span<const Node> nodes, std::string Node::* part) {
  std::vector<std::string> texts;
  for (const Node& node : nodes) texts.push_back(node.*part);
  return texts;
}

std::string Show(const Node& node) {
  return node.text.empty() && !node.is_string() ? Describe(node) : Quoted(node.text);
}

std::int64_t CountCharacters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0U) != 0x80; });
}

Diagnostic WrongType(const Place& at, std::span<const std::string> types) {
  std::vector<std::string_view> wanted;
  for (const std::string& type : types) {
    if (!std::ranges::contains(wanted, TypeInWords(type))) wanted.push_back(TypeInWords(type));
  }
  Diagnostic error{.message = fmt::format("{} must be {}, but is {}", at.Name(),
                                          fmt::join(wanted, " or "), Describe(at.node)),
                   .location = at.node.place()};
  if (std::ranges::contains(types, "string") && !at.node.text.empty()) {
    error.hint = "put it in quotes";
  }
  return error;
}

}  // namespace weir::json_schema
