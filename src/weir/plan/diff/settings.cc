#include "weir/plan/diff/settings.h"

#include <algorithm>
#include <array>
#include <set>
#include <string_view>

#include "weir/base/secrets.h"
#include "weir/base/text.h"

namespace weir::diff {
namespace {

/// Wider than NamesSecret, since this prints values that no message does.
bool MayBeSecret(const std::string& path) {
  constexpr std::array<std::string_view, 11> kWords = {
      "password", "secret",  "token",  "credential", "header.",  "access-key",
      "api-key",  "api.key", "apikey", "oauth",      "user.info"};
  std::string name = Lowercase(path);
  std::ranges::replace(name, '_', '-');
  return NamesSecret(name) ||
         std::ranges::any_of(kWords, [&](std::string_view word) { return name.contains(word); });
}

const Setting* Find(const Settings& settings, const std::string& path) {
  const auto found = settings.find(path);
  return found == settings.end() ? nullptr : &found->second;
}

bool Differ(const Setting* before, const Setting* after) {
  return before == nullptr || after == nullptr ? before != after : before->value != after->value;
}

/// Whether an object that is empty in one file has members in `others`, which tell of the change.
bool IsFilledIn(const Settings& others, const std::string& path, const Setting& setting) {
  const auto next = others.lower_bound(path + ".");
  return setting.value == "{}" && next != others.end() && next->first.starts_with(path + ".");
}

Ruling RulingFor(const Setting* before, const Setting* after) {
  if (before == nullptr || after == nullptr) {
    const Setting& only = before == nullptr ? *after : *before;
    return only.if_one_sided.value_or(only.ruling);
  }
  if (!after->lists_servers) return after->ruling;
  const std::vector<std::string_view> servers = Split(after->value, ',');
  if (std::ranges::find_first_of(servers, Split(before->value, ',')) == servers.end()) {
    return after->ruling;
  }
  return Compatible("the lists share a server, so the cluster is the same");
}

}  // namespace

std::vector<Change> CompareSettings(const Settings& before, const Settings& after) {
  std::set<std::string> paths;
  for (const Settings* settings : {&before, &after}) {
    for (const auto& [path, setting] : *settings) paths.insert(path);
  }
  std::vector<Change> changes;
  for (const std::string& path : paths) {
    const Setting* was = Find(before, path);
    const Setting* is = Find(after, path);
    const Setting& latest = is == nullptr ? *was : *is;
    if (!Differ(was, is) || Differ(Find(before, latest.part_of), Find(after, latest.part_of))) {
      continue;
    }
    if (IsFilledIn(is == nullptr ? after : before, path, latest)) continue;
    const auto shown = [&](const Setting* setting) -> std::optional<std::string> {
      if (setting == nullptr) return std::nullopt;
      return MayBeSecret(path) ? "***" : setting->value;
    };
    changes.push_back(
        ValueChange(path, shown(was), shown(is), RulingFor(was, is), latest.location));
    changes.back().is_setting = !latest.has_own_location;
  }
  return changes;
}

}  // namespace weir::diff
