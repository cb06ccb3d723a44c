#include "weir/dialect/settings_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "weir/base/text.h"
#include "weir/dialect/secret_reference.h"
#include "weir/document/assignment.h"
#include "weir/document/find_secrets.h"
#include "weir/document/load.h"
#include "weir/document/placeholders.h"

namespace weir {
namespace {

std::string NameInWords(const Node& node) {
  return node.key.empty() ? "the file" : Quoted(node.key);
}

}  // namespace

SettingsReader::SettingsReader(const Overrides& overrides, Needs needs, Diagnostics& diagnostics)
    : overrides_(overrides),
      needs_{.source = needs.source || needs.flink,
             .target = needs.target || needs.flink,
             .flink = needs.flink},
      is_offline_(!needs.source && !needs.target),
      leaves_secrets_(needs.flink && !(needs.source && needs.target)),
      diagnostics_(diagnostics) {}

void SettingsReader::Blame(const Node& node, Diagnostic diagnostic) {
  if (diagnostic.severity == Severity::kError) blamed_.insert(&node);
  // Nobody reads more, and a hostile file could have a hundred thousand.
  constexpr std::size_t kMostFindings = 1000;
  const bool is_decisive = diagnostic.severity == Severity::kError && blamed_.size() == 1;
  if (diagnostics_.all().size() < kMostFindings || is_decisive) {
    diagnostics_.Add(std::move(diagnostic));
  }
}

bool SettingsReader::IsIntact(const Node& object, Keys keys) const {
  std::vector<std::string> missing;
  for (const std::string_view key : keys) {
    if (!object[key].exists()) missing.emplace_back(key);
  }
  const auto spoils = [&](const Node& member) {
    return IsBlamed(member) &&
           (std::ranges::contains(keys, member.key) || !DidYouMean(member.key, missing).empty());
  };
  return object.is_object() && std::ranges::none_of(object.members(), spoils);
}

void SettingsReader::Report(const Node& node, Diagnostic diagnostic) {
  if (!node.exists() || IsBlamed(node)) return;
  if (diagnostic.location.file.empty()) diagnostic.location = node.place();
  Blame(node, std::move(diagnostic));
}

void SettingsReader::AddError(const Node& node, std::string code, std::string message,
                              std::string hint) {
  AddFault(true, node, std::move(code), std::move(message), std::move(hint));
}

void SettingsReader::AddWarning(const Node& node, std::string code, std::string message,
                                std::string hint) {
  AddFault(false, node, std::move(code), std::move(message), std::move(hint));
}

void SettingsReader::AddFault(bool needed, const Node& node, std::string code, std::string message,
                              std::string hint) {
  Report(node, {.code = std::move(code),
                .message = std::move(message),
                .hint = std::move(hint),
                .severity = needed ? Severity::kError : Severity::kWarning});
}

void SettingsReader::Refuse(const Node& node, std::string_view what, std::string hint) {
  AddError(node, "not-supported", fmt::format("{} is not supported", what), std::move(hint));
}

void SettingsReader::RefuseKeys(const Node& object, Keys keys, const std::string& hint) {
  for (const std::string_view key : keys) {
    Report(object[key], {.code = "not-supported",
                         .message = fmt::format("'{}' is not supported", key),
                         .location = object[key].key_location,
                         .hint = hint});
  }
}

void SettingsReader::WarnNotEnforced(const Node& object, Keys keys) {
  for (const std::string_view key : keys) {
    AddWarning(object[key], "not-enforced", fmt::format("weir does not enforce '{}'", key));
  }
}

void SettingsReader::WarnNoEffect(const Node& node, std::string_view where) {
  AddWarning(node, "no-effect", fmt::format("{} has no effect {}", Quoted(node.key), where),
             "remove it");
}

std::span<const Node> SettingsReader::Members(const Node& object) {
  if (object.kind != NodeKind::kNull) RequireObject(object);
  return object.members();
}

void SettingsReader::CheckKeys(const Node& object, Keys keys, Severity severity) {
  for (const Node& member : Members(object)) {
    if (!std::ranges::contains(keys, member.key)) RejectKey(object, member, keys, severity);
  }
}

void SettingsReader::RejectKey(const Node& object, const Node& member, Keys keys,
                               Severity severity) {
  Report(member,
         {.code = "unknown-key",
          .message = fmt::format("unknown key {}{}", Quoted(member.key),
                                 object.key.empty() ? "" : " in " + Quoted(object.key)),
          .location = member.key_location,
          .hint = SuggestChoice(member.key, std::vector<std::string>(keys.begin(), keys.end())),
          .severity = severity});
}

void SettingsReader::RequireObject(const Node& node) {
  if (node.is_object()) return;
  RegisterSecretsInText(node.text);
  AddError(node, "bad-setting",
           fmt::format("{} must be an object, but is {}", NameInWords(node), Describe(node)));
}

std::optional<std::string> SettingsReader::Value(const Node& node, bool needed) {
  if (!node.exists() || IsBlamed(node)) return std::nullopt;
  if (!node.from_flag && (node.kind == NodeKind::kNull || node.is_list() || node.is_object())) {
    const bool may_be_dotted = node.is_object() && IsInAssignment(node.location);
    AddError(node, "bad-setting",
             fmt::format("{} must be one value, but is {}", Quoted(node.key), Describe(node)),
             may_be_dotted ? "write a key that has dots as ['sasl.username']" : "");
    return std::nullopt;
  }
  Expansion expansion =
      expands_placeholders_ ? ExpandPlaceholders(node.text) : Expansion{.text = node.text};
  if (!expansion.unset.empty()) {
    if (leaves_secrets_ && SecretVariableOf(node)) return std::nullopt;
    AddFault(needed, node, "unset-variable",
             fmt::format("{} needs the environment variable {}, which is not set", Quoted(node.key),
                         fmt::join(expansion.unset, " and ")));
    return std::nullopt;
  }
  RegisterSecretsOf(node.key, expansion.text);
  return std::move(expansion.text);
}

std::string SettingsReader::Text(const Node& node, bool needed) {
  return Value(node, needed).value_or(node.text);
}

Properties SettingsReader::ReadProperties(const Node& object, bool needed) {
  Properties properties;
  for (const Node& member : Members(object)) properties.emplace(member.key, Text(member, needed));
  return properties;
}

std::string SettingsReader::Require(const Node& object, std::string_view key, bool needed,
                                    std::string hint) {
  std::string text = Text(object[key], needed);
  if (text.empty() && IsIntact(object, {key})) {
    Blame(object, {.code = "missing-setting",
                   .message = fmt::format("{} needs '{}'", NameInWords(object), key),
                   .location = object.place(),
                   .hint = std::move(hint),
                   .severity = needed ? Severity::kError : Severity::kWarning});
  }
  return text;
}

std::vector<std::string> SettingsReader::ReadNames(const Node& list) {
  const auto is_name = [](const Node& item) { return item.children.empty() && !item.text.empty(); };
  if (!list.is_list() || !std::ranges::all_of(list.items(), is_name)) {
    AddError(list, "bad-setting", Quoted(list.key) + " must be a list of names",
             "write it as [id], or [region, id]");
    return {};
  }
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  for (const Node& item : list.items()) {
    if (!seen.insert(item.text).second) {
      AddError(item, "bad-setting", Quoted(item.text) + " is in the list already");
    } else {
      names.push_back(item.text);
    }
  }
  return names;
}

const Node& SettingsReader::Include(const Node& path) {
  Node& root = included_.emplace_back();
  const std::optional<std::string> text = Value(path, true);
  if (!text) return root;
  const std::string file = Resolve(path, LocalPath(*text).value_or(*text));
  Result<Node> loaded = LoadDocument(file);
  if (loaded) {
    root = *std::move(loaded);
  } else if (const Error& error = loaded.error(); error.location.line == 0) {
    AddError(path, error.code, fmt::format("{}: {}", Quoted(file), error.message));
  } else {
    Blame(path, error);
  }
  return root;
}

std::optional<bool> SettingsReader::Flag(const Node& node, bool needed) {
  const auto parse = [](std::string_view text) -> std::optional<bool> {
    const std::string word = Lowercase(text);
    if (word != "true" && word != "false") return std::nullopt;
    return word == "true";
  };
  return Parsed(node, needed, parse, "write true or false");
}

std::optional<std::int64_t> SettingsReader::Integer(const Node& node, bool needed,
                                                    std::int64_t least, std::int64_t most) {
  const auto parse = [&](std::string_view text) {
    const std::optional<std::int64_t> number = ParseInt64(text);
    return number >= least && number <= most ? number : std::nullopt;
  };
  return Parsed(
      node, needed, parse,
      fmt::format("write a whole number from {} to {}", WithCommas(least), WithCommas(most)));
}

std::string SettingsReader::Resolve(const Node& node, const std::string& path) {
  if (path.empty() || IsInAssignment(node.location)) return path;
  const std::filesystem::path folder = std::filesystem::path(node.location.file).parent_path();
  // `..` stays, since the folder before it may be a symbolic link.
  std::filesystem::path resolved;
  for (const std::filesystem::path& part : folder / path) {
    if (part != ".") resolved /= part;
  }
  return resolved.empty() ? "." : resolved.string();
}

void SettingsReader::RejectValue(const Node& node, std::string_view text, std::string hint) {
  AddError(node, "bad-setting", fmt::format("{} cannot be {}", Quoted(node.key), Quoted(text)),
           std::move(hint));
}

}  // namespace weir
