#include "weir/infer/explode.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/text.h"

namespace weir {
namespace {

/// From a top-level field down.
using Way = std::vector<const Field*>;

/// A field that lies in structs alone, with the ways of writing its path.
struct Candidate {
  Way way;
  std::string by_names;
  std::string by_keys;
};

/// Every field that a path can reach.
void Collect(const Schema& fields, const Candidate& parent, std::vector<Candidate>& found) {
  const std::string_view dot = parent.way.empty() ? "" : ".";
  for (const Field& field : fields) {
    Candidate candidate = parent;
    candidate.way.push_back(&field);
    candidate.by_names.append(dot).append(field.name);
    candidate.by_keys.append(dot).append(field.source_name.value_or(field.name));
    if (field.type.kind == TypeKind::kStruct) Collect(field.type.children, candidate, found);
    found.push_back(std::move(candidate));
  }
}

std::string ExplainMiss(const std::vector<Candidate>& candidates, std::string_view path) {
  constexpr std::size_t kLongestType = 60;
  for (const Candidate& candidate : candidates) {
    const Type& type = candidate.way.back()->type;
    for (const std::string& spelling : {candidate.by_keys, candidate.by_names}) {
      if (path == spelling) {
        return fmt::format("is {}, not an array", Printable(ToString(type), kLongestType));
      }
      const bool holds_it = path.starts_with(spelling + ".") || path.starts_with(spelling + "[");
      if (holds_it && type.is_nested() && type.kind != TypeKind::kStruct) {
        return fmt::format("lies inside the {} '{}', and a path leads only through structs",
                           type.kind == TypeKind::kList ? "array" : "map", Printable(spelling));
      }
    }
  }
  return "is no field of the records";
}

Result<Candidate> FindArray(const Schema& fields, std::string_view path) {
  constexpr std::size_t kLongestList = 200;
  if (path.ends_with("[]")) path.remove_suffix(2);
  std::vector<Candidate> candidates;
  Collect(fields, {}, candidates);
  std::vector<std::string> arrays;
  for (const auto spelling : {&Candidate::by_keys, &Candidate::by_names}) {
    arrays.clear();
    for (const Candidate& candidate : candidates) {
      if (candidate.way.back()->type.kind != TypeKind::kList) continue;
      if (candidate.*spelling == path) return candidate;
      arrays.push_back(candidate.*spelling);
    }
  }
  return Fail(ErrorKind::kInvalid, "invalid-explode",
              fmt::format("--explode: '{}' {}", Printable(path), ExplainMiss(candidates, path)),
              arrays.empty() ? "the records have no array to explode; remove --explode"
                             : Printable(fmt::format("the arrays are: {}", fmt::join(arrays, ", ")),
                                         kLongestList));
}

/// `fields` without the array at the end of `way`, and without the structs that held nothing else.
Schema Without(const Schema& fields, std::span<const Field* const> way) {
  Schema rest;
  for (const Field& field : fields) {
    if (&field != way.front()) {
      rest.push_back(field);
      continue;
    }
    if (way.size() == 1) continue;
    Field pruned = field;
    Schema& children = pruned.type.children;
    children = Without(field.type.children, way.subspan(1));
    if (children.empty()) continue;
    // A struct that is built from just one inner struct is null with it.
    if (children.size() == 1 && children[0].name == way[1]->name && !children[0].required) {
      pruned.required = false;
    }
    rest.push_back(std::move(pruned));
  }
  return rest;
}

bool IsTaken(const std::string& name, const Schema& fields) {
  return std::ranges::contains(fields, Lowercase(name),
                               [](const Field& field) { return Lowercase(field.name); });
}

/// `stem`, with a number if a field of either list has that name.
std::string FreeName(const std::string& stem, const Schema& some, const Schema& others) {
  std::string name = stem;
  for (int number = 2; IsTaken(name, some) || IsTaken(name, others); ++number) {
    name = fmt::format("{}_{}", stem, number);
  }
  return name;
}

/// What to call an element: `line` of `lines`, `entry` of `entries`, `stock_item` of `stock`.
std::string AliasFor(const std::string& array, const Schema& fields) {
  std::string singular;
  if (array.size() > 4 && array.ends_with("ies")) {
    singular = array.substr(0, array.size() - 3) + "y";
  } else if (array.size() > 2 && array.ends_with('s') && !array.ends_with("ss")) {
    singular = array.substr(0, array.size() - (array.ends_with("sses") ? 2 : 1));
  }
  if (!singular.empty() && !IsTaken(singular, fields)) return singular;
  return FreeName(array + "_item", fields, {});
}

}  // namespace

Result<Explosion> Explode(const Schema& fields, std::string_view path) {
  WEIR_ASSIGN(const Candidate found, FindArray(fields, path));
  const Field& array = *found.way.back();
  const Field& element = array.type.children[0];
  const std::string alias = AliasFor(array.name, fields);
  Explosion explosion{.columns = Without(fields, found.way)};
  explosion.mapping.explode = {.path = {found.by_names}, .alias = {alias}};
  const auto add = [&](Field column, const std::string& from) {
    explosion.mapping.columns.push_back({.name = {column.name}, .from = {from}});
    explosion.columns.push_back(std::move(column));
  };

  if (element.type.kind != TypeKind::kStruct) {
    add({.name = alias,
         .type = element.type,
         .required = element.required,
         .description = array.description},
        alias);
    return explosion;
  }
  for (const Field& field : element.type.children) {
    Field column = field;
    column.required = field.required && element.required;
    if (IsTaken(field.name, explosion.columns)) {
      column.name = FreeName(alias + "_" + field.name, explosion.columns, element.type.children);
    }
    add(std::move(column), alias + "." + field.name);
  }
  return explosion;
}

}  // namespace weir
