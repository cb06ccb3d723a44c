#include "weir/iceberg/upkeep_properties.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "weir/base/log.h"
#include "weir/base/text.h"

namespace weir::iceberg {
namespace {

struct Form {
  bool (*fits)(std::string_view value);
  std::string_view in_words;
};

bool IsBoolean(std::string_view value) {
  const std::string word = Lowercase(value);
  return word == "true" || word == "false";
}
bool IsCount(std::string_view value) { return ParseInt64(value) >= 0; }
bool IsPositive(std::string_view value) { return ParseInt64(value) >= 1; }

constexpr Form kBoolean{IsBoolean, "true or false"};
constexpr Form kCount{IsCount, "a whole number that is not negative"};
constexpr Form kMillis{IsCount, "a whole number of milliseconds"};
constexpr Form kPositive{IsPositive, "a positive whole number"};

struct Rule {
  std::string_view name;
  Form form;
  std::string_view safe_value;
  std::string_view outcome;
};

constexpr std::string_view kEndless = "9223372036854775807";

constexpr std::array<Rule, 7> kRules = {{
    {"gc.enabled", kBoolean, "false", "upkeep takes it as false"},
    {"history.expire.min-snapshots-to-keep", kPositive, kEndless, "upkeep takes it as unlimited"},
    {"history.expire.max-snapshot-age-ms", kMillis, kEndless, "upkeep takes it as unlimited"},
    {"history.expire.max-ref-age-ms", kMillis, kEndless, "upkeep takes it as unlimited"},
    {"commit.manifest-merge.enabled", kBoolean, "false", "upkeep takes it as false"},
    {"commit.manifest.min-count-to-merge", kCount, "100", "upkeep takes it as 100"},
    {"commit.manifest.target-size-bytes", kCount, "8388608", "upkeep takes it as 8 MiB"},
}};

const Rule* FindBrokenRule(std::string_view name, std::string_view value) {
  const auto* const rule = std::ranges::find(kRules, name, &Rule::name);
  return rule == kRules.end() || rule->form.fits(value) ? nullptr : rule;
}

}  // namespace

std::optional<Diagnostic> CheckUpkeepProperty(std::string_view name, std::string_view value) {
  const Rule* const rule = FindBrokenRule(name, value);
  if (rule == nullptr) return std::nullopt;
  return Diagnostic{
      .code = "unreadable-property",
      .message = fmt::format("the table property '{}' is '{}', which weir cannot read, so {}", name,
                             Printable(value, 80), rule->outcome),
      .hint = fmt::format("set it to {}", rule->form.in_words),
      .severity = Severity::kWarning};
}

std::string_view ReadableValue(std::string_view name, std::string_view value) {
  const Rule* const rule = FindBrokenRule(name, value);
  return rule == nullptr ? value : rule->safe_value;
}

void WarnOfUpkeepProperties(const std::map<std::string, std::string>& stored,
                            const std::map<std::string, std::string>& requested) {
  for (const auto& [name, value] : stored) {
    const auto wanted = requested.find(name);
    if (wanted != requested.end() && wanted->second == value) continue;
    if (const std::optional<Diagnostic> warning = CheckUpkeepProperty(name, value)) {
      Log(LogLevel::kWarning, fmt::format("{}; {}", warning->message, warning->hint));
    }
  }
}

}  // namespace weir::iceberg
