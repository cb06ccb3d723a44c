#include "weir/dialect/fluid/flink_values.h"

#include <utility>

namespace weir::fluid {

void CheckClosed(SettingsReader& reader, const Node& node, Keys keys) {
  reader.RequireObject(node);
  reader.CheckKeys(node, keys);
}

std::optional<std::string> ReadMatching(SettingsReader& reader, const Node& node,
                                        const Regex& pattern, std::string hint) {
  const auto parse = [&](const std::string& text) {
    return pattern.Matches(text) ? std::optional(text) : std::nullopt;
  };
  return reader.Parsed(node, true, parse, std::move(hint));
}

std::string RequireMatching(SettingsReader& reader, const Node& object, std::string_view key,
                            const Regex& pattern, const std::string& hint) {
  if (reader.Require(object, key, true, hint).empty()) return {};
  return ReadMatching(reader, object[key], pattern, hint).value_or("");
}

}  // namespace weir::fluid
