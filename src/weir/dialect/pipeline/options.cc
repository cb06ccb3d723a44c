#include "weir/dialect/pipeline/options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <vector>

#include "weir/base/text.h"

namespace weir::pipeline_file {

std::string Unspelled(std::string_view name) {
  std::string plain = Lowercase(name);
  std::erase(plain, '_');
  return plain;
}

const Node& Option(const Node& object, std::string_view key) {
  static const Node absent;
  const std::string wanted = Unspelled(key);
  for (const Node& member : object.members()) {
    if (Unspelled(member.key) == wanted && member.kind != NodeKind::kNull) return member;
  }
  return absent;
}

void CheckOptions(SettingsReader& reader, const Node& object, Keys keys) {
  std::map<std::string, const Node*> seen;
  for (const Node& member : reader.Members(object)) {
    const std::string key = Unspelled(member.key);
    if (!std::ranges::contains(keys, key, Unspelled)) {
      reader.RejectKey(object, member, keys);
    } else if (const auto [first, is_new] = seen.emplace(key, &member); !is_new) {
      reader.AddError(member, "duplicate-key",
                      fmt::format("{} is another spelling of {}, which is there already",
                                  Quoted(member.key), Quoted(first->second->key)),
                      "remove one of them");
    }
  }
}

bool ReadFlag(SettingsReader& reader, const Node& node) {
  return reader.Flag(node, true).value_or(false);
}

std::optional<Tagged> ReadTagged(SettingsReader& reader, const Node& node, std::string_view tag,
                                 Keys kinds) {
  static const Node no_options;
  if (!node.exists()) return std::nullopt;
  const Node* named = &node;
  const Node* options = &no_options;
  std::optional<std::string> name;
  if (!node.is_object()) {
    name = reader.Value(node, true);
  } else if (Option(node, tag).exists()) {
    named = &Option(node, tag);
    options = &node;
    name = reader.Value(*named, true);
  } else if (node.members().size() == 1) {
    named = options = &node.members().front();
    name = named->key;
    if (const Node& stray = Option(*options, tag); stray.exists())
      reader.RejectKey(*options, stray, {});
  } else {
    reader.AddError(node, "bad-setting",
                    fmt::format("{} must have exactly one key, but has {}", Quoted(node.key),
                                node.members().size()),
                    fmt::format("write one of: {}", fmt::join(std::span(kinds), ", ")));
  }
  if (!name) return std::nullopt;
  const auto* const kind = std::ranges::find(kinds, Unspelled(*name), Unspelled);
  if (kind != kinds.end()) return Tagged{*kind, options};
  reader.AddError(*named, "bad-setting",
                  fmt::format("{} cannot be {}", Quoted(node.key), Quoted(*name)),
                  SuggestChoice(*name, std::vector<std::string>(kinds.begin(), kinds.end())));
  return std::nullopt;
}

}  // namespace weir::pipeline_file
