#include "weir/dialect/jaas.h"

#include "weir/document/find_secrets.h"
#include "weir/document/regex.h"

namespace weir {

std::map<std::string, std::string> ReadJaasOptions(std::string_view entry) {
  static const Regex option(
      R"re(([\w.]+)\s*=\s*(?|"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'|([^\s;"'][^\s;]*)))re");
  std::map<std::string, std::string> options;
  for (const Regex::Match& match : option.FindAll(entry)) {
    std::string value;
    bool is_escaped = false;
    for (const char c : match[2]) {
      is_escaped = c == '\\' && !is_escaped;
      if (!is_escaped) value += c;
    }
    RegisterSecretsOf(match[1], value);
    options[std::string(match[1])] = value;
  }
  return options;
}

}  // namespace weir
