#include "weir/cli/commands/diff_document.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <system_error>
#include <vector>

#include "weir/base/text.h"
#include "weir/base/uri.h"
#include "weir/dialect/settings_reader.h"
#include "weir/document/assignment.h"
#include "weir/document/placeholders.h"
#include "weir/document/regex.h"

namespace weir::cli {
namespace {

namespace fs = std::filesystem;

using Nodes = std::vector<const Node*>;

/// The nodes within `root` that pass `test`, the shallowest first.
template <typename Test>
Nodes FindAll(const Node& root, Test test) {
  Nodes nodes = {&root};
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const Node& child : nodes[i]->children) nodes.push_back(&child);
  }
  std::erase_if(nodes, [&](const Node* node) { return !test(*node); });
  return nodes;
}

/// The nodes from the one at `location` up to `node`; none if it is not within.
Nodes WayUp(const Node& node, const Location& location) {
  if (node.place() == location) return {&node};
  for (const Node& child : node.children) {
    Nodes way = WayUp(child, location);
    if (way.empty()) continue;
    way.push_back(&node);
    return way;
  }
  return {};
}

/// `groupId`, `group_id` and `group.id` alike.
std::string Bare(std::string_view key) {
  std::string bare = Lowercase(key);
  std::erase_if(bare, [](char c) { return c == '_' || c == '.' || c == '-'; });
  return bare;
}

/// Whether `key` is the last parts of `path`.
bool EndsPath(const std::string& key, std::string_view path) {
  const std::string bare = Bare(key);
  for (std::size_t dot = 0; dot != std::string_view::npos; path.remove_prefix(dot + 1)) {
    if (Bare(path) == bare) return true;
    dot = path.find('.');
  }
  return false;
}

/// Whether the dialect left `resolved` as this node gave it: absolute, or from the command line.
bool GivesVerbatim(const Node& node, const std::string& resolved) {
  const std::string text = LocalPath(ExpandPlaceholders(node.text).text).value_or("");
  if (!text.starts_with('/') && (text.empty() || !IsInAssignment(node.location))) return false;
  // A SeaTunnel sink has put its table's names in since.
  const std::size_t placeholder = text.find("${");
  if (placeholder != std::string::npos) return resolved.starts_with(text.substr(0, placeholder));
  return fs::path(text).lexically_normal() == fs::path(resolved).lexically_normal();
}

}  // namespace

void AddWritten(const Node& node, const std::string& path, diff::Ruling ruling,
                diff::Settings& settings) {
  for (const Node& member : node.members()) {
    AddWritten(member, path.empty() ? member.key : path + "." + member.key, ruling, settings);
  }
  for (std::size_t i = 0; i < node.items().size(); ++i) {
    AddWritten(node.items()[i], fmt::format("{}[{}]", path, i), ruling, settings);
  }
  // An empty object may be a choice, as in `format: { avro: {} }`.
  if (!node.exists() || node.is_list() || !node.members().empty()) return;
  diff::Setting& setting = settings[path];
  setting.value = node.kind == NodeKind::kNull ? "null" : WithPlainPlaceholders(node.text);
  if (node.is_object()) setting.value = "{}";
  setting.ruling = ruling;
  setting.location = node.location;
  setting.has_own_location = true;
}

std::string WithPlainPlaceholders(std::string_view text) {
  static const Regex braces(R"(\{\{\s*env\.(\w+)\s*\}\})");
  std::string plain;
  std::string_view::iterator copied = text.begin();
  for (const Regex::Match& match : braces.FindAll(text)) {
    plain.append(copied, match[0].begin()).append(fmt::format("${{{}}}", match[1]));
    copied = match[0].end();
  }
  return plain.append(copied, text.end());
}

std::string PathAsWritten(const Node& root, const std::string& file, const std::string& resolved) {
  std::string path = resolved;
  if (resolved.empty() || resolved == "-") return path;
  if (SchemeOf(resolved).empty()) {
    const auto is_verbatim = [&](const Node& node) { return GivesVerbatim(node, resolved); };
    fs::path written = resolved;
    if (FindAll(root, is_verbatim).empty()) {
      const Node origin{.location = {.file = file, .line = 1}};
      std::error_code ignored;
      const fs::path folder = fs::absolute(SettingsReader::Resolve(origin, "."), ignored);
      const fs::path within = fs::absolute(written, ignored).lexically_relative(folder);
      if (!within.empty()) written = within;
    }
    path = written.lexically_normal().string();
  }
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return WithPlainPlaceholders(path);
}

Location FindSetting(const Node& root, const diff::Change& change) {
  const std::string value = change.after.value_or(change.before.value_or(""));
  const auto is_named = [&](const Node& node) {
    if (change.path != "pipeline.id") return !node.key.empty() && EndsPath(node.key, change.path);
    // The id is made of several, so this looks for the part that is new.
    const auto is_part_of = [&](const std::string& id) {
      return id == node.text || std::ranges::contains(Split(id, '/'), node.text);
    };
    return (node.key == "id" || node.key == "job.name" || &node == &root["name"]) &&
           is_part_of(value) && !is_part_of(*change.before);
  };
  // Another part of the file may have a key of that name, such as `topic` or `format`.
  const std::vector<std::string_view> foreign =
      change.path.starts_with("target.") ? std::vector<std::string_view>{"source", "stream"}
                                         : std::vector<std::string_view>{"sink", "exposes"};
  const auto is_ours = [&](const Node* node) {
    return std::ranges::none_of(WayUp(root, node->place()), [&](const Node* holder) {
      return std::ranges::contains(foreign, holder->key);
    });
  };
  const Nodes way = WayUp(root, change.location);
  for (const Node* holder : way) {
    Nodes named = FindAll(*holder, is_named);
    if (holder != way.front())
      std::erase_if(named, [&](const Node* node) { return !is_ours(node); });
    const auto exact = std::ranges::find(named, value, &Node::text);
    if (exact != named.end()) return (*exact)->place();
    if (!named.empty() && (holder == way.front() || named.size() == 1)) return named[0]->place();
  }
  return change.location;
}

}  // namespace weir::cli
