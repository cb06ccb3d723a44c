#include "weir/dialect/streamt/scalars.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/document/regex.h"

namespace weir::streamt {
namespace {

bool SpellsInteger(std::string_view text) {
  static const Regex integer(
      R"(\A[-+]?(?:0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*)\z)");
  return integer.Matches(text);
}

bool SpellsFloat(std::string_view text) {
  static const Regex real(R"(\A(?:(?:[-+]?\d[\d_]*\.|\.\d)[\d_]*(?:[eE][-+]\d+)?)"
                          R"(|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*)"
                          R"(|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))\z)");
  return real.Matches(text);
}

bool SpellsDate(std::string_view text) {
  static const Regex date(R"(\A\d{4}-(?:\d\d-\d\d|\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d)"
                          R"((?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?)\z)");
  return date.Matches(text);
}

NodeKind KindInYaml11(std::string_view text) {
  static const Regex boolean(R"(\A(?:yes|Yes|YES|no|No|NO|on|On|ON|off|Off|OFF)\z)");
  if (boolean.Matches(text)) return NodeKind::kBoolean;
  const bool is_number = SpellsInteger(text) || SpellsFloat(text) || SpellsDate(text);
  return is_number ? NodeKind::kNumber : NodeKind::kString;
}

/// The tree does not say which strings had quotes, so the file's `lines` are asked.
bool IsUnquoted(const Node& node, const std::vector<std::string_view>& lines) {
  const auto& [file, line, column] = node.location;
  if (line < 1 || line > std::ssize(lines) || column < 1 || column > std::ssize(lines[line - 1])) {
    return false;
  }
  const std::string_view before = Trim(lines[line - 1].substr(0, column - 1));
  return !node.text.empty() && lines[line - 1].substr(column - 1).starts_with(node.text) &&
         !before.ends_with("!!str");
}

void Resolve(Node& node, const std::vector<std::string_view>& lines) {
  if (node.kind == NodeKind::kNumber ||
      (node.kind == NodeKind::kString && IsUnquoted(node, lines))) {
    node.kind = KindInYaml11(node.text);
  }
  for (Node& child : node.children) Resolve(child, lines);
}

/// To PyYAML, a block of text that ends the file has no line break that the file lacks.
void DropImpliedLineBreak(Node& root, std::string_view source) {
  Node* last = &root;
  while (!last->children.empty()) last = &last->children.back();
  std::string_view line = source.substr(source.rfind('\n') + 1);
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  if (!line.empty() && last->text.ends_with(std::string(line) + '\n')) last->text.pop_back();
}

}  // namespace

void ResolveAsYaml11(Node& root, std::string_view source) {
  // With one byte for each character, a column is an index.
  std::string narrow;
  std::ranges::copy_if(source, std::back_inserter(narrow),
                       [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80U; });
  Resolve(root, Split(narrow, '\n'));
  DropImpliedLineBreak(root, source);
}

std::optional<std::string> TextOf(const Node& node) {
  return node.is_string() ? std::optional(node.text) : std::nullopt;
}

std::optional<bool> FlagOf(const Node& node) {
  static const Regex true_word(R"((?i)\A(?:1|t|true|y|yes|on)\z)");
  static const Regex false_word(R"((?i)\A(?:0|f|false|n|no|off)\z)");
  static const Regex one(R"(\A\+?0*1(?:\.0*)?\z)");
  static const Regex zero(R"(\A[-+]?0+(?:\.0*)?\z)");
  const bool is_number = node.kind == NodeKind::kNumber;
  if ((is_number ? one : true_word).Matches(node.text)) return true;
  if ((is_number ? zero : false_word).Matches(node.text)) return false;
  return std::nullopt;
}

bool IsInteger(const Node& node) {
  static const Regex whole(R"(\A\s*[-+]?\d+(?:_\d+)*(?:\.0+)?\s*\z)");
  if (node.kind != NodeKind::kNumber) {
    return node.kind == NodeKind::kBoolean || whole.Matches(node.text);
  }
  static const Regex whole_float(R"(\.0*\z|[eE]\+)");
  return SpellsInteger(node.text) || (SpellsFloat(node.text) && whole_float.Matches(node.text));
}

bool IsNumber(const Node& node) {
  if (node.kind == NodeKind::kNumber) return !SpellsDate(node.text);
  return IsInteger(node) || KindOfPlainScalar(Trim(node.text)) == NodeKind::kNumber;
}

std::string_view KindName(const Node& node) {
  switch (node.kind) {
    case NodeKind::kAbsent:
    case NodeKind::kNull: return "empty";
    case NodeKind::kBoolean: return "a boolean";
    case NodeKind::kNumber: return SpellsDate(node.text) ? "a date" : "a number";
    case NodeKind::kString: return "a string";
    case NodeKind::kList: return "a list";
    case NodeKind::kObject: return "an object";
  }
  std::unreachable();
}

}  // namespace weir::streamt
