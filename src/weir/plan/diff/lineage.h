#pragma once

#include <map>
#include <optional>
#include <string>

#include "weir/plan/plan.h"
#include "weir/plan/schema_changes.h"

namespace weir::diff {

/// Where an output's values come from. Paths are in the record's own terms, so that no alias,
/// prefix or name that a file gives has a part in them: `lines[].sku`, `(key).id`, `(offset)`.
struct Origin {
  /// Empty for a struct that is built.
  std::string from;
  /// Absent too if the cast changes no value.
  std::optional<Type> cast;
  /// A struct that is built: the one with which it is null, if any.
  std::string null_with;
  /// Of its line in the mapping, or else of the output.
  Location location;
};

struct Lineage {
  /// Of each output field, at every depth.
  std::map<FieldPath, Origin> origins;
  /// The array whose elements become rows; empty if records do.
  std::string explode;
};

Lineage LineageOf(const Plan& plan);
/// Of the source's own columns, which a query reads by their names.
Lineage LineageOfSource(const Plan& plan);

/// Whether the two fields read the same value, or are structs with fields that do.
bool ShareAnOrigin(const Lineage& before, const FieldPath& old_path, const Lineage& after,
                   const FieldPath& new_path);

}  // namespace weir::diff
