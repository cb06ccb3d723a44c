#include "weir/plan/schema_changes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "weir/plan/type_rules.h"

namespace weir {
namespace {

using enum SchemaChange::Kind;

constexpr int kNone = -1;

bool HoldsAllOf(const Type& wide, const Type& narrow) {
  const bool is_longer = wide.kind == narrow.kind && narrow.max_length != 0 &&
                         (wide.max_length == 0 || wide.max_length > narrow.max_length);
  return is_longer || Widens(narrow, wide);
}

/// The longest rising run among `indexes`, which passes over kNone.
std::set<int> LongestRise(const std::vector<int>& indexes) {
  std::vector<int> ends;
  std::map<int, int> previous;
  for (const int index : indexes) {
    if (index == kNone) continue;
    const auto end = std::ranges::lower_bound(ends, index);
    previous[index] = end == ends.begin() ? kNone : *(end - 1);
    if (end == ends.end()) {
      ends.push_back(index);
    } else {
      *end = index;
    }
  }
  std::set<int> run;
  for (int at = ends.empty() ? kNone : ends.back(); at != kNone; at = previous[at]) run.insert(at);
  return run;
}

/// The struct, list or map whose children are compared.
struct Parent {
  FieldPath old_path;
  FieldPath path;
  TypeKind kind = TypeKind::kStruct;
  bool in_map_key = false;
};

class Comparer {
 public:
  explicit Comparer(const RenameEvidence& is_renamed) : is_renamed_(is_renamed) {}

  SchemaComparison Run(const Schema& before, const Schema& after) && {
    CompareChildren({}, before, after);
    return std::move(result_);
  }

 private:
  /// For each of `after`, its index in `before`.
  [[nodiscard]] std::vector<int> Match(const Parent& parent, const Schema& before,
                                       const Schema& after) const {
    std::map<std::string_view, int> unmatched;
    for (int i = 0; i < std::ssize(before); ++i) unmatched.emplace(before[i].name, i);
    std::vector<int> origins;
    for (const Field& field : after) {
      const auto found = unmatched.extract(field.name);
      origins.push_back(found ? found.mapped() : kNone);
    }
    for (int i = 0; is_renamed_ && i < std::ssize(after); ++i) {
      if (origins[i] != kNone) continue;
      const FieldPath path = Below(parent.path, after[i].name);
      const auto found = std::ranges::find_if(unmatched, [&](const auto& gone) {
        return is_renamed_(Below(parent.old_path, before[gone.second].name), path);
      });
      if (found != unmatched.end()) origins[i] = unmatched.extract(found).mapped();
    }
    return origins;
  }

  void CompareChildren(const Parent& parent, const Schema& before, const Schema& after) {
    const std::vector<int> origins = Match(parent, before, after);
    const std::set<int> kept(origins.begin(), origins.end());
    const std::set<int> unmoved = LongestRise(origins);
    for (int i = 0; i < std::ssize(before); ++i) {
      if (kept.contains(i)) continue;
      result_.changes.push_back({.kind = kRemoved,
                                 .path = Below(parent.path, before[i].name),
                                 .before = before[i],
                                 .old_index = i,
                                 .at_end = kept.upper_bound(i) == kept.end(),
                                 .in_map_key = parent.in_map_key});
    }
    int last_kept = static_cast<int>(after.size()) - 1;
    while (last_kept >= 0 && origins[last_kept] == kNone) --last_kept;
    for (int i = 0; i < std::ssize(after); ++i) {
      SchemaChange change{
          .path = Below(parent.path, after[i].name),
          .after = after[i],
          .old_index = origins[i],
          .new_index = i,
          .at_end = i > last_kept && i >= std::ssize(before),
          .in_map_key = parent.in_map_key || (parent.kind == TypeKind::kMap && i == 0),
          .is_item = parent.kind != TypeKind::kStruct};
      if (origins[i] == kNone) {
        result_.changes.push_back(std::move(change));
        continue;
      }
      const Field& old = before[origins[i]];
      change.before = old;
      CompareField({Below(parent.old_path, old.name), change.path, &old, &after[i]}, change,
                   !unmoved.contains(origins[i]));
    }
  }

  /// `change` has all but its kind.
  void CompareField(const KeptField& field, const SchemaChange& change, bool has_moved) {
    const auto add = [&](SchemaChange::Kind kind) {
      result_.changes.emplace_back(change).kind = kind;
    };
    const Field& before = *field.before;
    const Field& after = *field.after;
    const bool is_same_container = before.type.is_nested() && before.type.kind == after.type.kind;
    result_.kept.push_back(field);
    if (before.name != after.name) add(kRenamed);
    if (has_moved) add(kMoved);
    if (!is_same_container && before.type != after.type) {
      const bool narrows = HoldsAllOf(before.type, after.type);
      add(HoldsAllOf(after.type, before.type) ? kWidened : narrows ? kNarrowed : kRetyped);
    }
    if (before.required != after.required) add(after.required ? kMadeRequired : kMadeOptional);
    if (before.description != after.description) add(kDescribed);
    if (!is_same_container) return;
    const Parent parent{field.old_path, field.path, after.type.kind, change.in_map_key};
    CompareChildren(parent, before.type.children, after.type.children);
  }

  const RenameEvidence& is_renamed_;
  SchemaComparison result_;
};

}  // namespace

FieldPath Below(FieldPath parent, const std::string& name) {
  parent.push_back(name);
  return parent;
}

std::string Dotted(const FieldPath& path) { return fmt::to_string(fmt::join(path, ".")); }

SchemaComparison CompareSchemas(const Schema& before, const Schema& after,
                                const RenameEvidence& is_renamed) {
  return Comparer(is_renamed).Run(before, after);
}

}  // namespace weir
