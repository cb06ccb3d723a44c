#include "weir/dialect/streamt/shape_check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "weir/base/text.h"
#include "weir/dialect/streamt/grammar.h"
#include "weir/dialect/streamt/scalars.h"

namespace weir::streamt {
namespace {

bool TakePrefix(std::string_view& shape, std::string_view prefix) {
  if (!shape.starts_with(prefix)) return false;
  shape.remove_prefix(prefix.size());
  return true;
}

std::string Named(const std::string& path) { return path.empty() ? "the file" : Quoted(path); }

std::string PathTo(const std::string& path, const Node& member) {
  return path.empty() ? member.key : fmt::format("{}.{}", path, member.key);
}

void RejectKind(const Node& node, std::string_view expected, const std::string& path,
                ProjectFiles& files) {
  std::string hint;
  if (node.kind == NodeKind::kNull) {
    hint = "give it a value, or remove it";
  } else if (expected == "a string" && !node.is_list() && !node.is_object()) {
    hint = "put it in quotes";
  }
  files.AddError(node.place(),
                 fmt::format("{} must be {}, but is {}", Named(path), expected, KindName(node)),
                 hint);
}

/// What a scalar of that shape must be, if `node` is not; otherwise empty.
std::string_view Unmet(const Node& node, std::string_view shape) {
  if (shape == "flag") return FlagOf(node) ? "" : "true or false";
  if (shape == "integer") return IsInteger(node) ? "" : "a whole number";
  if (shape == "number") return IsNumber(node) ? "" : "a number";
  if (shape == "anything") return "";
  return node.is_string() ? "" : "a string";
}

void CheckScalar(const Node& node, std::string_view shape, const std::string& path,
                 ProjectFiles& files) {
  if (const std::string_view expected = Unmet(node, shape); !expected.empty()) {
    RejectKind(node, expected, path, files);
  } else if (shape == "filled" && Trim(node.text).empty()) {
    files.AddError(node.place(), Named(path) + " must not be blank");
  }
}

void CheckChoice(const Node& node, const Node& choices, const std::string& path,
                 ProjectFiles& files) {
  std::vector<std::string> words;
  for (const Node& choice : choices.items()) words.push_back(choice.text);
  if (node.is_string() && std::ranges::contains(words, node.text)) return;
  files.AddError(node.place(),
                 fmt::format("{} must be one of {}, but is {}", Named(path), fmt::join(words, ", "),
                             node.is_string() ? Quoted(node.text) : std::string(KindName(node))),
                 DidYouMean(node.text, words));
}

void RejectKey(const Node& member, const Node& keys, const std::string& path, ProjectFiles& files) {
  std::vector<std::string> names;
  for (const Node& key : keys.members()) names.push_back(key.key);
  // In `{password: a,b}`, the key `b` is a part of the password.
  const bool may_be_value = path.starts_with("runtime") && member.kind == NodeKind::kNull;
  files.AddError(member.key_location,
                 fmt::format("{} has an unknown key{}", Named(path),
                             may_be_value ? "" : " " + Quoted(member.key)),
                 SuggestChoice(member.key, names));
}

void CheckObject(const Node& node, const Node& keys, const std::string& path, ProjectFiles& files) {
  for (const Node& member : node.members()) {
    if (const Node& shape = keys[member.key]; shape.exists()) {
      CheckShape(member, shape.text, PathTo(path, member), files);
    } else {
      RejectKey(member, keys, path, files);
    }
  }
  for (const Node& key : keys.members()) {
    if (key.text.starts_with("required ") && !node[key.key].exists()) {
      files.AddError(node.place(), fmt::format("{} lacks the key '{}'", Named(path), key.key));
    }
  }
}

}  // namespace

void CheckShape(const Node& node, std::string_view shape, const std::string& path,
                ProjectFiles& files) {
  TakePrefix(shape, "required ");
  if (TakePrefix(shape, "nullable ") && node.kind == NodeKind::kNull) return;
  constexpr std::string_view kOr = " or ";
  if (const std::size_t at = shape.find(kOr); at != std::string_view::npos) {
    if (Unmet(node, shape.substr(0, at)).empty()) return;
    shape.remove_prefix(at + kOr.size());
  }
  const Node& named = Grammar()[shape];
  if (TakePrefix(shape, "list of ")) {
    if (!node.is_list()) RejectKind(node, "a list", path, files);
    for (std::size_t index = 0; index < node.items().size(); ++index) {
      CheckShape(node.items()[index], shape, fmt::format("{}[{}]", path, index), files);
    }
  } else if (TakePrefix(shape, "map of ")) {
    if (!node.is_object()) RejectKind(node, "an object", path, files);
    for (const Node& member : node.members()) {
      CheckShape(member, shape, PathTo(path, member), files);
    }
  } else if (!named.exists()) {
    CheckScalar(node, shape, path, files);
  } else if (named.is_string()) {
    CheckShape(node, named.text, path, files);
  } else if (named.is_list()) {
    CheckChoice(node, named, path, files);
  } else if (node.is_object()) {
    CheckObject(node, named, path, files);
  } else {
    RejectKind(node, "an object", path, files);
  }
}

}  // namespace weir::streamt
