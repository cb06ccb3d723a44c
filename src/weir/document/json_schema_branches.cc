#include "weir/document/json_schema_branches.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <tuple>

namespace weir::json_schema {
namespace {

bool IsAt(const SchemaError& error, const Node& value, std::string_view keyword) {
  return error.node == &value && error.keyword->key == keyword;
}

/// A member with one allowed value, such as `type: {const: kafka}`, tells the branches apart.
bool IsOfAnotherKind(const SchemaError& error, const Node& value) {
  const Node& keyword = *error.keyword;
  return &value[error.node->key] == error.node &&
         (keyword.key == "const" || (keyword.key == "enum" && keyword.items().size() == 1));
}

/// Whether `value` has the literal text that the failed pattern starts with, as `alias/a b` has.
bool BeginsRight(const SchemaError& error, const Node& value) {
  const std::string_view pattern = error.keyword->text;
  if (!IsAt(error, value, "pattern") || !pattern.starts_with('^')) return false;
  const std::string_view literal = pattern.substr(1, pattern.find_first_of(R"(\.[({?*+|$)") - 1);
  return !literal.empty() && value.text.starts_with(literal);
}

/// The closest branch has the least.
auto Distance(const Failures& failures, const Node& value) {
  const auto any = [&](const auto& holds) {
    return std::ranges::any_of(failures, [&](const SchemaError& e) { return holds(e, value); });
  };
  // Errors within a value show that its outline is right.
  const auto of_outline = std::ranges::count_if(failures, [&](const SchemaError& error) {
    return error.node == &value || error.keyword->key == "additionalProperties";
  });
  return std::tuple(IsAt(failures.front(), value, "type"), any(IsOfAnotherKind), !any(BeginsRight),
                    of_outline, failures.size());
}

/// What the branches ask for, if each fails only by `keyword`, and on the value itself.
std::vector<std::string> AskedByAll(std::span<const Failures> branches, const Node& value,
                                    std::string_view keyword) {
  std::vector<std::string> asked;
  for (const Failures& failures : branches) {
    const SchemaError& error = failures.front();
    const bool is_const = keyword == "enum" && IsAt(error, value, "const");
    if (failures.size() > 1 || !(is_const || IsAt(error, value, keyword))) return {};
    if (keyword == "required") {
      asked.push_back(error.diagnostic.violation.value_or(SchemaViolation()).detail);
    } else {
      for (const Node& each : OneOrMany(*error.keyword)) asked.push_back(each.text);
    }
  }
  return asked;
}

}  // namespace

std::vector<Diagnostic> ExplainBranches(const Place& at, std::span<const Failures> branches) {
  const Node& value = at.node;
  if (const auto types = AskedByAll(branches, value, "type"); !types.empty()) {
    return {WrongType(at, types)};
  }
  Diagnostic alike{.message = fmt::format("{} cannot be {}", at.Name(), Show(value)),
                   .location = value.place()};
  if (const auto keys = AskedByAll(branches, value, "required"); !keys.empty()) {
    alike.message = fmt::format("{} needs '{}'", at.Name(), fmt::join(keys, "' or '"));
    return {alike};
  }
  if (const auto choices = AskedByAll(branches, value, "enum");
      !choices.empty() || branches.empty()) {
    alike.hint = SuggestChoice(value.text, choices);
    return {alike};
  }
  const auto closest = std::ranges::min_element(
      branches, {}, [&](const Failures& failures) { return Distance(failures, value); });
  std::vector<Diagnostic> errors;
  errors.reserve(closest->size());
  for (const SchemaError& error : *closest) errors.push_back(error.diagnostic);
  return errors;
}

}  // namespace weir::json_schema
