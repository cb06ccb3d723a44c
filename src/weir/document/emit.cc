#include "weir/document/emit.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "weir/base/text.h"
#include "weir/document/regex.h"

namespace weir {
namespace {

constexpr std::size_t kIndent = 2;

/// No number, date or indicator of either version starts with a letter.
bool MayBePlain(std::string_view text) {
  static const Regex words(R"(\A_*+[A-Za-z][A-Za-z0-9_./() -]*+(?<! )\z)");
  constexpr std::array<std::string_view, 9> kKeywords = {"y",   "n",    "yes",   "no",  "on",
                                                         "off", "true", "false", "null"};
  return words.Matches(text) && !std::ranges::contains(kKeywords, Lowercase(text));
}

/// What YAML 1.1 takes for a line break, or a stream may not hold, and JSON leaves as it is.
/// Returns the code point of such a character at the start of `text` and its length, or zeros.
std::pair<unsigned, std::size_t> UnsafeInYaml(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, unsigned>, 6> kUnsafe = {{{"\x7F", 0x7F},
                                                                             {"\u2028", 0x2028},
                                                                             {"\u2029", 0x2029},
                                                                             {"\uFEFF", 0xFEFF},
                                                                             {"\uFFFE", 0xFFFE},
                                                                             {"\uFFFF", 0xFFFF}}};
  for (const auto& [character, code] : kUnsafe) {
    if (text.starts_with(character)) return {code, character.size()};
  }
  const bool is_control = text.starts_with('\xC2') && static_cast<unsigned char>(text[1]) < 0xA0;
  if (is_control) return {static_cast<unsigned char>(text[1]), 2};
  return {};
}

/// A scalar, or a list or object that is empty.
std::string OnOneLine(const Node& node, std::string (*quote)(std::string_view)) {
  return node.kind == NodeKind::kString ? quote(node.text) : ToJsonText(node);
}

/// `out` is indented for the first line already.
void AppendYaml(const Node& node, std::size_t indent, std::string& out) {
  if (node.children.empty()) out += OnOneLine(node, YamlString) + '\n';
  for (const Node& child : node.children) {
    if (&child != node.children.data()) out.append(indent, ' ');
    if (node.is_list()) {
      out += "- ";
    } else {
      out += YamlString(child.key) + ':';
      out += child.children.empty() ? " " : '\n' + std::string(indent + kIndent, ' ');
    }
    AppendYaml(child, indent + kIndent, out);
  }
}

void AppendJson(const Node& node, std::size_t indent, std::string& out) {
  if (node.children.empty()) {
    out += OnOneLine(node, JsonLiteral);
    return;
  }
  out += node.is_list() ? '[' : '{';
  for (const Node& child : node.children) {
    out += &child == node.children.data() ? "\n" : ",\n";
    out.append(indent + kIndent, ' ');
    if (node.is_object()) out += JsonLiteral(child.key) + ": ";
    AppendJson(child, indent + kIndent, out);
  }
  out += '\n' + std::string(indent, ' ') + (node.is_list() ? ']' : '}');
}

}  // namespace

std::string YamlString(std::string_view text) {
  if (IsUtf8(text) && MayBePlain(text)) return std::string(text);
  const std::string json = JsonLiteral(text);
  std::string quoted;
  for (std::string_view rest = json; !rest.empty();) {
    const auto [code, length] = UnsafeInYaml(rest);
    quoted += length == 0 ? std::string(1, rest.front()) : fmt::format("\\u{:04x}", code);
    rest.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return quoted;
}

std::string EmitYaml(const Node& document) {
  std::string text;
  AppendYaml(document, 0, text);
  return text;
}

std::string EmitJson(const Node& document) {
  std::string text;
  AppendJson(document, 0, text);
  return text + '\n';
}

}  // namespace weir
