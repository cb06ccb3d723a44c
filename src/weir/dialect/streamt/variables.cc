#include "weir/dialect/streamt/variables.h"

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "weir/base/text.h"
#include "weir/document/regex.h"

namespace weir::streamt {
namespace {

/// A value is only checked, never used, so cutting it costs nothing and stops `A=${A}${A}` from
/// filling the memory.
constexpr std::size_t kLongestValue = 1024;

using Lookup = std::function<std::optional<std::string>(std::string_view)>;

Expansion Expand(std::string_view text, const Lookup& lookup) {
  static const Regex mention(R"(\$\{([A-Za-z_]\w*+)(:-[^}]*+)?\})");
  Expansion expansion;
  const char* copied_to = text.data();
  for (const Regex::Match& match : mention.FindAll(text)) {
    std::optional<std::string> value = lookup(match[1]);
    if (!value && !match[2].empty()) value = match[2].substr(2);
    if (!value) expansion.unset.emplace_back(match[1]);
    expansion.text.append(copied_to, match[0].data());
    if (expansion.text.size() < kLongestValue) expansion.text += value.value_or("");
    copied_to = match[0].data() + match[0].size();
  }
  expansion.text.append(copied_to, text.data() + text.size());
  if (expansion.text.size() > kLongestValue) expansion.text.resize(kLongestValue);
  return expansion;
}

std::optional<std::string> Find(const Variables& variables, std::string_view name) {
  const auto found = variables.find(name);
  return found == variables.end() ? std::nullopt : std::optional(found->second);
}

std::string Unquote(std::string_view value) {
  const bool is_double = value.starts_with('"');
  if (!is_double && !value.starts_with('\'')) {
    static const Regex comment(R"((?<=\s)#)");
    const std::vector<Regex::Match> comments = comment.FindAll(value);
    return std::string(
        Trim(comments.empty() ? value : value.substr(0, comments[0][0].data() - value.data())));
  }
  const std::string_view escapes = is_double ? "\\'\"abfnrtv" : "\\'";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  std::string text;
  for (std::size_t at = 1; at + 1 < value.size(); ++at) {
    const bool is_escape = value[at] == '\\' && escapes.contains(value[at + 1]);
    text += is_escape ? kMeanings[escapes.find(value[++at])] : value[at];
  }
  return text;
}

}  // namespace

std::optional<std::string> ProcessVariable(std::string_view name) {
  const char* value = std::getenv(std::string(name).c_str());
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

Dotenv ParseDotenv(std::string_view text) {
  // The groups are the name, the equals sign, the value, and a line that is none of this.
  static const Regex statement(
      R"((?m)^[ \t]*+(?:export[ \t]++)?(?:('[^'\n]++'|[^=#\s]++)[ \t]*+)"
      R"((?:(=)[ \t]*+('(?:\\'|[^'])*+'|"(?:\\"|[^"])*+"|(?!['"])[^\r\n]*+))?)?)"
      R"([ \t]*+(?:#[^\n]*+)?\r?(?:\n|\z)|^([^\n]++))");
  Dotenv dotenv;
  const Lookup lookup = [&](std::string_view name) {
    return Find(dotenv.values, name).or_else([&] { return ProcessVariable(name); });
  };
  int line = 1;
  const char* counted_to = text.data();
  for (const Regex::Match& match : statement.FindAll(text)) {
    line += static_cast<int>(std::count(counted_to, match[0].data(), '\n'));
    counted_to = match[0].data();
    if (!match[4].empty()) dotenv.skipped_lines.push_back(line);
    if (match[2].empty()) continue;
    std::string value = Expand(Unquote(match[3]), lookup).text;
    dotenv.values.insert_or_assign(Unquote(match[1]), std::move(value));
  }
  return dotenv;
}

Expansion ExpandVariables(std::string_view text, const Variables& from_files) {
  return Expand(text, [&](std::string_view name) {
    return ProcessVariable(name).or_else([&] { return Find(from_files, name); });
  });
}

}  // namespace weir::streamt
