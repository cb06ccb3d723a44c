#include "weir/document/node.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/document/regex.h"

namespace weir {

const Node& Node::operator[](std::string_view name) const {
  static const Node absent;
  const std::span<const Node> all = members();
  const auto found = std::ranges::find(all, name, &Node::key);
  return found == all.end() ? absent : *found;
}

Node* Node::Find(std::string_view name) {
  const auto found = std::ranges::find(children, name, &Node::key);
  return is_object() && found != children.end() ? &*found : nullptr;
}

std::span<const Node> Node::items() const { return is_list() ? children : std::span<const Node>(); }

std::span<const Node> Node::members() const {
  return is_object() ? children : std::span<const Node>();
}

bool Node::is_true() const { return kind == NodeKind::kBoolean && Lowercase(text) == "true"; }

long double Node::number() const {
  const char* const end = text.data() + text.size();
  if (text.starts_with("0x") || text.starts_with("0o")) {
    std::uint64_t whole = std::numeric_limits<std::uint64_t>::max();
    std::from_chars(text.data() + 2, end, whole, text[1] == 'x' ? 16 : 8);
    return static_cast<long double>(whole);
  }
  if (Lowercase(text) == ".nan") return std::numeric_limits<long double>::quiet_NaN();
  // What does not convert is `.inf`, or beyond any range.
  const long double infinity = std::numeric_limits<long double>::infinity();
  long double value = text.starts_with('-') ? -infinity : infinity;
  std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
  return value;
}

NodeKind KindOfPlainScalar(std::string_view text) {
  static const Regex null(R"(\A(?:|~|null|Null|NULL)\z)");
  static const Regex boolean(R"(\A(?:true|True|TRUE|false|False|FALSE)\z)");
  static const Regex number(R"(\A(?:[-+]?(?:\.\d+|\d++(?:\.\d*)?)(?:[eE][-+]?\d+)?)"
                            R"(|0o[0-7]+|0x[0-9a-fA-F]+)"
                            R"(|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))\z)");
  if (null.Matches(text)) return NodeKind::kNull;
  if (boolean.Matches(text)) return NodeKind::kBoolean;
  return number.Matches(text) ? NodeKind::kNumber : NodeKind::kString;
}

std::string Quoted(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  // Masked first, since a secret that is cut short or escaped would no longer be found.
  return fmt::format("'{}'", Printable(MaskSecrets(text), kLongest));
}

std::string Describe(const Node& node) {
  switch (node.kind) {
    case NodeKind::kAbsent:
    case NodeKind::kNull: return "empty";
    case NodeKind::kBoolean: return node.text;
    case NodeKind::kNumber: return "the number " + Quoted(node.text);
    case NodeKind::kString: return "the string " + Quoted(node.text);
    case NodeKind::kList: return "a list";
    case NodeKind::kObject: return "an object";
  }
  std::unreachable();
}

std::string JsonLiteral(std::string_view text) {
  constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  std::string quoted = "\"";
  for (const char c : IsUtf8(text) ? std::string(text) : Printable(text)) {
    const auto byte = static_cast<unsigned char>(c);
    if (const std::size_t at = kSpecial.find(c); at != std::string_view::npos) {
      quoted += {'\\', kLetters[at]};
    } else {
      quoted += byte < ' ' ? fmt::format("\\u{:04x}", byte) : std::string(1, c);
    }
  }
  return quoted + '"';
}

namespace {

/// JSON has no number that is not finite, so those are the strings that weir's records have.
std::string NumberAsJson(const Node& node) {
  static const Regex json_number(R"(\A-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?\z)");
  if (json_number.Matches(node.text)) return node.text;
  const long double number = node.number();
  if (std::isnan(number)) return R"("NaN")";
  if (std::isinf(number)) return number < 0 ? R"("-Infinity")" : R"("Infinity")";
  return fmt::to_string(number);
}

}  // namespace

std::string ToJsonText(const Node& node) {
  std::vector<std::string> parts;
  parts.reserve(node.children.size());
  for (const Node& child : node.children) {
    parts.push_back((node.is_object() ? JsonLiteral(child.key) + ":" : "") + ToJsonText(child));
  }
  switch (node.kind) {
    case NodeKind::kAbsent:
    case NodeKind::kNull: return "null";
    case NodeKind::kBoolean: return Lowercase(node.text);
    case NodeKind::kNumber: return NumberAsJson(node);
    case NodeKind::kString: return JsonLiteral(node.text);
    case NodeKind::kList: return fmt::format("[{}]", fmt::join(parts, ","));
    case NodeKind::kObject: return fmt::format("{{{}}}", fmt::join(parts, ","));
  }
  std::unreachable();
}

std::string SuggestChoice(std::string_view name, std::span<const std::string> choices) {
  std::string hint = DidYouMean(name, choices);
  if (!hint.empty() || choices.empty()) return hint;
  constexpr std::size_t kMostListed = 16;
  return fmt::format("the choices are: {}{}",
                     fmt::join(choices.first(std::min(choices.size(), kMostListed)), ", "),
                     choices.size() > kMostListed ? ", ..." : "");
}

}  // namespace weir
