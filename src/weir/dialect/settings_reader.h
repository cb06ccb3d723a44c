#pragma once

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/base/diagnostic.h"
#include "weir/base/uri.h"
#include "weir/dialect/load.h"
#include "weir/document/node.h"
#include "weir/model/pipeline.h"

namespace weir {

using Keys = std::initializer_list<std::string_view>;

/// Reads settings from a document for a dialect, and reports the wrong ones. An absent node reads
/// as nothing, in silence. A node is blamed once, so that one mistake is one error.
class SettingsReader {
 public:
  SettingsReader(const Overrides& overrides, Needs needs, Diagnostics& diagnostics);

  [[nodiscard]] const Overrides& overrides() const { return overrides_; }
  /// A job for Flink needs its source and its target, even where the command opens neither.
  [[nodiscard]] Needs needs() const { return needs_; }
  /// Whether the source and the target that the file names will be opened, not stand-ins.
  [[nodiscard]] bool opens_source() const { return needs_.source && !overrides_.input; }
  [[nodiscard]] bool opens_target() const { return needs_.target && !overrides_.warehouse; }
  /// Whether the command must contact nothing.
  [[nodiscard]] bool is_offline() const { return is_offline_; }
  /// Whether only Flink will read the variables that hold secrets, so that they need not be set.
  [[nodiscard]] bool leaves_secrets() const { return leaves_secrets_; }
  [[nodiscard]] bool has_errors() const { return !blamed_.empty(); }

  /// For a dialect with its own rules for variables: values are from now on read as they stand.
  void KeepPlaceholders() { expands_placeholders_ = false; }

  /// Reports `diagnostic`, even if `node` already has the blame for another.
  void Blame(const Node& node, Diagnostic diagnostic);
  [[nodiscard]] bool IsBlamed(const Node& node) const { return blamed_.contains(&node); }
  /// Whether `object` is one, and none of `keys` is blamed or appears to be misspelt in it.
  [[nodiscard]] bool IsIntact(const Node& object, Keys keys) const;

  /// Points at the value of a scalar, and at the key of a list or object.
  void AddError(const Node& node, std::string code, std::string message, std::string hint = {});
  void AddWarning(const Node& node, std::string code, std::string message, std::string hint = {});
  /// An error if the command needs what is at fault, and else a warning.
  void AddFault(bool needed, const Node& node, std::string code, std::string message,
                std::string hint = {});
  /// "`what` is not supported".
  void Refuse(const Node& node, std::string_view what, std::string hint = {});
  /// Refuses each of `keys` that `object` has.
  void RefuseKeys(const Node& object, Keys keys, const std::string& hint = {});
  /// Warns of each of `keys` that `object` has.
  void WarnNotEnforced(const Node& object, Keys keys);
  /// "'key' has no effect `where`".
  void WarnNoEffect(const Node& node, std::string_view where);

  /// The members of an object of settings.
  std::span<const Node> Members(const Node& object);
  /// Reports each member of `object` that is not among `keys`.
  void CheckKeys(const Node& object, Keys keys, Severity severity = Severity::kError);
  void RejectKey(const Node& object, const Node& member, Keys keys,
                 Severity severity = Severity::kError);
  /// Reports anything else, even a key with no value.
  void RequireObject(const Node& node);

  /// Any scalar as it was written, with its placeholders expanded. Nothing if one of those is
  /// unset, which is an error if the setting is `needed`.
  std::optional<std::string> Value(const Node& node, bool needed);
  /// The same, but an unset placeholder stays, so that a plan can show it.
  std::string Text(const Node& node, bool needed);
  Properties ReadProperties(const Node& object, bool needed);
  /// The text of a member that `object` must have. Its lack is an error if it is `needed`.
  std::string Require(const Node& object, std::string_view key, bool needed, std::string hint = {});
  /// A list of names that differ.
  std::vector<std::string> ReadNames(const Node& list);
  /// The root of the document that `path` names, which lives as long as the reader. Absent if it
  /// cannot be read.
  const Node& Include(const Node& path);

  /// The value, converted by `parse`, which gives nothing for a wrong one.
  template <typename Parse>
  auto Parsed(const Node& node, bool needed, Parse parse, std::string hint) {
    const std::optional<std::string> text = Value(node, needed);
    auto parsed = text.and_then(parse);
    if (text && !parsed) RejectValue(node, *text, std::move(hint));
    return parsed;
  }

  /// `true` or `false`, in any case.
  std::optional<bool> Flag(const Node& node, bool needed);
  std::optional<std::int64_t> Integer(const Node& node, bool needed, std::int64_t least,
                                      std::int64_t most);

  template <typename T>
  std::optional<T> Choice(const Node& node, bool needed,
                          std::initializer_list<std::pair<std::string_view, T>> choices) {
    const std::optional<std::string> text = Value(node, needed);
    if (!text) return std::nullopt;
    std::vector<std::string> names;
    for (const auto& [name, choice] : choices) {
      if (name == *text) return choice;
      names.emplace_back(name);
    }
    RejectValue(node, *text, SuggestChoice(*text, names));
    return std::nullopt;
  }

  /// A local path that `node` gave, as seen from the current folder.
  [[nodiscard]] static std::string Resolve(const Node& node, const std::string& path);

 private:
  void RejectValue(const Node& node, std::string_view text, std::string hint);
  void Report(const Node& node, Diagnostic diagnostic);

  const Overrides& overrides_;
  Needs needs_;
  bool is_offline_;
  bool leaves_secrets_;
  Diagnostics& diagnostics_;
  bool expands_placeholders_ = true;
  std::set<const Node*> blamed_;
  std::deque<Node> included_;
};

}  // namespace weir
