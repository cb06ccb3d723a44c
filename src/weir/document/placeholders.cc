#include "weir/document/placeholders.h"

#include <algorithm>
#include <cstdlib>

#include "weir/document/find_secrets.h"
#include "weir/document/regex.h"

namespace weir {
namespace {

/// Group 1 is the variable's name, in either spelling.
std::vector<Regex::Match> FindPlaceholders(std::string_view text) {
  static const Regex placeholder(R"((?|\{\{\s*env\.([A-Za-z_]\w*)\s*\}\}|\$\{([A-Za-z_]\w*)\}))");
  return placeholder.FindAll(text);
}

}  // namespace

std::optional<std::string> ReadVariable(const std::string& name) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): files are loaded before any thread starts.
  const char* value = std::getenv(name.c_str());
  if (value == nullptr) return std::nullopt;
  std::string setting = name;
  std::ranges::replace(setting, '_', '-');
  RegisterSecretsOf(setting, value);
  return value;
}

Expansion ExpandPlaceholders(std::string_view text) {
  Expansion expansion;
  std::string_view::iterator copied = text.begin();
  for (const Regex::Match& match : FindPlaceholders(text)) {
    const std::string name(match[1]);
    const std::optional<std::string> value = ReadVariable(name);
    if (!value) {
      expansion.unset.push_back(name);
      continue;
    }
    expansion.text.append(copied, match[0].begin()).append(*value);
    copied = match[0].end();
  }
  expansion.text.append(copied, text.end());
  return expansion;
}

bool HasPlaceholder(std::string_view text) { return !FindPlaceholders(text).empty(); }

bool IsPlaceholder(std::string_view text) {
  const std::vector<Regex::Match> matches = FindPlaceholders(text);
  return !matches.empty() && matches[0][0] == text;
}

std::vector<std::string> PlaceholderVariables(std::string_view text) {
  std::vector<std::string> names;
  for (const Regex::Match& match : FindPlaceholders(text)) names.emplace_back(match[1]);
  return names;
}

}  // namespace weir
