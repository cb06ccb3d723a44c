#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "weir/base/text.h"
#include "weir/document/json_schema.h"
#include "weir/document/json_schema_branches.h"
#include "weir/document/json_schema_values.h"

namespace weir {

using namespace json_schema;

class JsonSchema::Validator {
 public:
  explicit Validator(const JsonSchema& compiled, Mistyped mistyped = Mistyped::kTypeOnly)
      : compiled_(compiled), mistyped_(mistyped) {}

  std::vector<SchemaError> Run(const Node& schema, const Place& at) && {
    Check(schema, at);
    return std::move(errors_);
  }

 private:
  /// One keyword of a schema, applied to one value.
  struct Rule {
    const Node& schema;
    const Node& keyword;
    const Place& at;
  };

  void Check(const Node& schema, const Place& at) {
    if (schema.kind == NodeKind::kBoolean && !schema.is_true()) {
      Report({schema, schema, at}, at.Name() + " is not allowed here");
    }
    const Node& type = schema["type"];
    if (type.exists() && !CheckType({schema, type, at}) && mistyped_ == Mistyped::kTypeOnly) return;
    const std::ptrdiff_t evaluated_before = std::ssize(evaluated_);
    for (const Node& keyword : schema.members()) {
      if (errors_.size() >= (wants_verdict_only_ ? 1 : kMostSchemaErrors)) return;
      const Rule rule{schema, keyword, at};
      CheckApplicator(rule);
      if (keyword.key == "enum") CheckChoice(rule, keyword.items());
      if (keyword.key == "const") CheckChoice(rule, std::span(&keyword, 1));
      if (at.node.is_string()) CheckString(rule);
      if (at.node.kind == NodeKind::kNumber) CheckNumber(rule);
      if (at.node.is_list()) CheckList(rule);
      if (at.node.is_object()) CheckObject(rule);
    }
    if (const Node& keyword = schema["unevaluatedProperties"]; keyword.exists()) {
      const std::set<const Node*> seen(evaluated_.begin() + evaluated_before, evaluated_.end());
      CheckOtherMembers({schema, keyword, at},
                        [&](const Node& member) { return seen.contains(&member); });
    }
  }

  [[nodiscard]] std::vector<SchemaError> Try(const Node& schema, const Place& at) const {
    return Validator(compiled_).Run(schema, at);
  }

  /// If it passes, the members that `schema` has evaluated count as evaluated here.
  bool Passes(const Node& schema, const Place& at) {
    Validator trial(compiled_);
    trial.wants_verdict_only_ = true;
    trial.Check(schema, at);
    if (!trial.errors_.empty()) return false;
    evaluated_.insert(evaluated_.end(), trial.evaluated_.begin(), trial.evaluated_.end());
    return true;
  }

  bool CheckType(const Rule& rule) {
    const std::span<const Node> types = OneOrMany(rule.keyword);
    const auto fits = [&](const Node& type) { return HasType(rule.at.node, type.text); };
    if (std::ranges::any_of(types, fits)) return true;
    const Diagnostic error = WrongType(rule.at, Collect(types, &Node::text));
    Report(rule, error.message, error.hint);
    return false;
  }

  void CheckApplicator(const Rule& rule) {
    const auto& [schema, keyword, at] = rule;
    if (keyword.key == "$ref") {
      Check(*compiled_.references_.at(&keyword), at);
    } else if (keyword.key == "allOf") {
      for (const Node& branch : keyword.items()) Check(branch, at);
    } else if (keyword.key == "if") {
      Check(schema[Passes(keyword, at) ? "then" : "else"], at);
    } else if (keyword.key == "anyOf" || keyword.key == "oneOf") {
      CheckAlternatives(rule);
    } else if (keyword.key == "not" && Passes(keyword, at)) {
      const std::span<const Node> keys = keyword["required"].items();
      Report(rule,
             keys.empty() ? fmt::format("{} cannot be {} here", rule.at.Name(), Show(at.node))
                          : fmt::format("{} cannot have '{}' here", rule.at.Name(),
                                        fmt::join(Collect(keys, &Node::text), "' with '")),
             schema["description"].text);
    }
  }

  void CheckAlternatives(const Rule& rule) {
    const bool is_any = rule.keyword.key == "anyOf";
    int passed = 0;
    for (const Node& branch : rule.keyword.items()) {
      passed += Passes(branch, rule.at) ? 1 : 0;
      if (is_any && passed > 0 && !compiled_.has_unevaluated_properties_) return;
    }
    if (passed == 1 || (is_any && passed > 0)) return;
    if (passed > 1 || wants_verdict_only_) {
      Report(rule, rule.at.Name() + " must fit exactly one of several forms");
      return;
    }
    std::vector<Failures> branches;
    for (const Node& branch : rule.keyword.items()) branches.push_back(Try(branch, rule.at));
    for (const Diagnostic& error : ExplainBranches(rule.at, branches)) {
      Report(rule, error.message, error.hint).diagnostic.location = error.location;
    }
  }

  void CheckChoice(const Rule& rule, std::span<const Node> choices) {
    const Node& node = rule.at.node;
    if (std::ranges::any_of(choices, [&](const Node& choice) { return Equals(node, choice); })) {
      return;
    }
    Report(rule, fmt::format("{} cannot be {}", rule.at.Name(), Show(node)),
           wants_verdict_only_ ? "" : SuggestChoice(node.text, Collect(choices, &Node::text)));
  }

  void CheckString(const Rule& rule) {
    const auto& [schema, keyword, at] = rule;
    if (keyword.key == "minLength") CheckSize(rule, CountCharacters(at.node.text), "character");
    if (keyword.key == "pattern" && !compiled_.patterns_.at(&keyword).Matches(at.node.text)) {
      Report(rule, fmt::format("{} cannot be {}", at.Name(), Show(at.node)),
             "it must match " + Printable(keyword.text, 120));
    }
  }

  void CheckNumber(const Rule& rule) {
    const auto& [schema, keyword, at] = rule;
    if (keyword.key == "minimum" && at.node.number() < keyword.number()) {
      Report(rule, fmt::format("{} must be at least {}", at.Name(), keyword.text));
    } else if (keyword.key == "exclusiveMinimum" && at.node.number() <= keyword.number()) {
      Report(rule, fmt::format("{} must be more than {}", at.Name(), keyword.text));
    } else if (keyword.key == "maximum" && at.node.number() > keyword.number()) {
      Report(rule, fmt::format("{} must be at most {}", at.Name(), keyword.text));
    }
  }

  void CheckList(const Rule& rule) {
    const auto& [schema, keyword, at] = rule;
    if (keyword.key == "minItems" || keyword.key == "maxItems") {
      CheckSize(rule, std::ssize(at.node.children), "item");
    } else if (keyword.key == "items" && keyword.is_list()) {
      for (const auto& [each, item] : std::views::zip(keyword.items(), at.node.items())) {
        Check(each, at.Child(item));
      }
    } else if (keyword.key == "items") {
      for (const Node& item : at.node.items()) Check(keyword, at.Child(item));
    } else if (keyword.key == "uniqueItems" && keyword.is_true()) {
      std::set<std::string> seen;
      for (const Node& item : at.node.items()) {
        if (seen.insert(Canonical(item)).second) continue;
        Report(rule, fmt::format("{} has {} twice", at.Name(), Show(item))).diagnostic.location =
            item.location;
        break;
      }
    }
  }

  void CheckObject(const Rule& rule) {
    const auto& [schema, keyword, at] = rule;
    if (keyword.key == "properties") {
      for (const Node& member : at.node.members()) {
        if (const Node& own = keyword[member.key]; own.exists()) CheckMember(own, at.Child(member));
      }
    } else if (keyword.key == "additionalProperties") {
      const Node& named = schema["properties"];
      CheckOtherMembers(rule, [&](const Node& member) { return named[member.key].exists(); });
    } else if (keyword.key == "required") {
      CheckPresent(rule, keyword, nullptr);
    } else if (keyword.key == "dependentRequired") {
      for (const Node& needs : keyword.members()) {
        if (at.node[needs.key].exists()) CheckPresent(rule, needs, &needs.key);
      }
    } else if (keyword.key == "minProperties") {
      CheckSize(rule, std::ssize(at.node.children), "key");
    } else if (keyword.key == "propertyNames") {
      for (const Node& member : at.node.members()) {
        const Node name{.kind = NodeKind::kString, .text = member.key};
        // Like the reference validator, it names the keyword that the key failed.
        for (const SchemaError& error : Try(keyword, {.node = name})) {
          Report({schema, *error.keyword, at},
                 fmt::format("{} cannot have the key {}", at.Name(), Quoted(member.key)));
        }
      }
    }
  }

  void CheckMember(const Node& schema, const Place& at) {
    Check(schema, at);
    if (compiled_.has_unevaluated_properties_) evaluated_.push_back(&at.node);
  }

  void CheckOtherMembers(const Rule& rule, const std::function<bool(const Node&)>& is_known) {
    const auto& [schema, keyword, at] = rule;
    std::map<std::string, const Node*> unknown;
    for (const Node& member : at.node.members()) {
      if (is_known(member)) continue;
      if (keyword.is_object() || keyword.is_true()) {
        CheckMember(keyword, at.Child(member));
      } else if (unknown.size() < kMostSchemaErrors) {
        unknown.emplace(member.key, &member);
        // It is reported here, and need not be again.
        evaluated_.push_back(&member);
      }
    }
    const std::string detail = fmt::to_string(fmt::join(std::views::keys(unknown), ", "));
    for (const auto& [key, member] : unknown) {
      SchemaError& error =
          Report(rule, fmt::format("unknown key {} in {}", Quoted(key), at.Name()),
                 SuggestChoice(key, Collect(schema["properties"].members(), &Node::key)), detail);
      error.node = member;
      error.diagnostic.location = member->key_location;
    }
  }

  void CheckPresent(const Rule& rule, const Node& keys, const std::string* needed_by) {
    for (const Node& key : keys.items()) {
      if (rule.at.node[key.text].exists()) continue;
      const std::string subject = needed_by == nullptr ? rule.at.Name() : Quoted(*needed_by);
      Report(rule, fmt::format("{} needs '{}'", subject, key.text), {}, key.text);
    }
  }

  void CheckSize(const Rule& rule, std::int64_t size, std::string_view noun) {
    const auto limit = static_cast<std::int64_t>(rule.keyword.number());
    const bool is_least = rule.keyword.key.starts_with("min");
    if (is_least ? size >= limit : size <= limit) return;
    Report(rule,
           fmt::format("{} {} {}", rule.at.Name(), is_least ? "needs at least" : "can have at most",
                       Counted(limit, noun)));
  }

  SchemaError& Report(const Rule& rule, std::string message, std::string hint = {},
                      std::string detail = {}) {
    const Node& node = rule.at.node;
    if (const Node& own = rule.schema["errorMessage"]; own.exists()) hint = own.text;
    return errors_.emplace_back(
        &node,
        Diagnostic{
            .code = "schema-violation",
            .message = std::move(message),
            .location = node.place(),
            .hint = std::move(hint),
            .violation = SchemaViolation{rule.at.Pointer(), rule.keyword.key, std::move(detail)}},
        &rule.keyword);
  }

  const JsonSchema& compiled_;
  Mistyped mistyped_;
  bool wants_verdict_only_ = false;
  std::vector<SchemaError> errors_;
  /// The members that a keyword has looked at, for `unevaluatedProperties`.
  std::vector<const Node*> evaluated_;
};

std::vector<SchemaError> JsonSchema::Validate(const Node& instance, Mistyped mistyped) const {
  return Validator(*this, mistyped).Run(*root_, {.node = instance});
}

std::vector<SchemaError> JsonSchema::ValidatePart(
    std::span<const Node* const> way, std::span<const std::string_view> definition) const {
  const Node* schema = &(*root_)["$defs"];
  for (const std::string_view key : definition) schema = &(*schema)[key];
  std::vector<Place> places;
  places.reserve(way.size());
  for (const Node* node : way) {
    places.push_back({.node = *node, .parent = places.empty() ? nullptr : &places.back()});
  }
  return Validator(*this).Run(*schema, places.back());
}

}  // namespace weir
