#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "weir/base/diagnostic.h"
#include "weir/plan/schema_changes.h"

namespace weir::diff {

/// From the mildest.
enum class Verdict : std::uint8_t { kCompatible, kBreaking, kNewTable };

struct Ruling {
  Verdict verdict = Verdict::kCompatible;
  std::string_view reason;
};

constexpr Ruling Compatible(std::string_view reason) { return {Verdict::kCompatible, reason}; }
constexpr Ruling Breaking(std::string_view reason) { return {Verdict::kBreaking, reason}; }
constexpr Ruling NewTable(std::string_view reason) { return {Verdict::kNewTable, reason}; }

inline constexpr Ruling kOtherKeyBytes =
    NewTable("a row gets another record key, so compaction and order no longer hold across it");

struct Change {
  std::string output;
  /// Empty if no pipeline writes the output.
  std::string pipeline;
  /// `columns.customer.id`, `source.topic`.
  std::string path;
  /// One of the words that docs/diff.md lists.
  std::string_view kind;
  /// Absent where there is no such thing.
  std::optional<std::string> before;
  std::optional<std::string> after;
  Ruling ruling;
  /// In the new file, or in the old one for what was removed.
  Location location;
  /// The model keeps no place for a setting, so `location` is only that of its section.
  bool is_setting = false;
};

/// `change` in words, with its path below `section`.
Change Describe(std::string_view section, const SchemaChange& change, Ruling ruling);

/// A value that was added, removed or changed.
Change ValueChange(std::string path, std::optional<std::string> before,
                   std::optional<std::string> after, Ruling ruling, Location location);

}  // namespace weir::diff
