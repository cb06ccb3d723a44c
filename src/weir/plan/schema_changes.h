#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "weir/model/type.h"

// How two schemas differ, as plain data. What a difference means is for the caller to say.

namespace weir {

/// The names on the way to a field, with `element`, `key` and `value` for those of lists and maps.
using FieldPath = std::vector<std::string>;

FieldPath Below(FieldPath parent, const std::string& name);
/// `lines.element.sku`.
std::string Dotted(const FieldPath& path);

/// Whether a field that is gone and a new one beside it are one field under two names.
using RenameEvidence = std::function<bool(const FieldPath& before, const FieldPath& after)>;

/// A field that both schemas have. It points into them.
struct KeptField {
  FieldPath old_path;
  FieldPath path;
  const Field* before = nullptr;
  const Field* after = nullptr;
};

struct SchemaChange {
  enum class Kind : std::uint8_t {
    kAdded,
    kRemoved,
    kRenamed,
    /// The fewest fields whose moving gives the new order.
    kMoved,
    /// The new type holds every value of the old one, and is of its family; or the reverse.
    kWidened,
    kNarrowed,
    kRetyped,
    kMadeOptional,
    kMadeRequired,
    kDescribed,
  };

  Kind kind = Kind::kAdded;
  /// By the new names, but for the last of a removed field.
  FieldPath path;
  std::optional<Field> before;
  std::optional<Field> after;
  /// Among its siblings, from 0; -1 where it is absent.
  int old_index = -1;
  int new_index = -1;
  /// Added or removed: no field that both schemas have comes after it, and if it was added, no
  /// field had its position before.
  bool at_end = false;
  /// It is a map's key, or within one.
  bool in_map_key = false;
  /// It is a list's element, or a map's key or value, whatever its name.
  bool is_item = false;
};

struct SchemaComparison {
  /// A field may have several. Nothing is listed within one that was added, removed or retyped.
  std::vector<SchemaChange> changes;
  /// Each before those within it.
  std::vector<KeptField> kept;
};

/// Matches fields by name at every depth, and those that are left by `is_renamed`.
SchemaComparison CompareSchemas(const Schema& before, const Schema& after,
                                const RenameEvidence& is_renamed = {});

}  // namespace weir
