#include "weir/plan/diff/table_rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <variant>

#include "weir/base/text.h"
#include "weir/model/partition_term.h"
#include "weir/plan/stored_types.h"
#include "weir/plan/type_rules.h"

namespace weir::diff {
namespace {

using enum SchemaChange::Kind;
using Terms = std::vector<PartitionTerm>;

Terms TermsOf(const SinkSpec& sink) {
  const auto* table = std::get_if<IcebergSinkSpec>(&sink.connector);
  return table != nullptr && table->partitions ? *table->partitions : Terms();
}

/// For a change that has to be made to the table, which can take it whoever makes it.
Ruling IfEvolved(const SinkSpec& sink, Ruling ruling) {
  if (std::get<IcebergSinkSpec>(sink.connector).evolves) return ruling;
  return ruling.verdict == Verdict::kCompatible
             ? Compatible("evolution is off, so a run is refused until the table is altered")
             : Breaking(
                   "evolution is off, so a run is refused until the table is altered; and "
                   "readers may rely on the old column");
}

bool IsPartOfRenamed(const SchemaChange& change, const SchemaComparison& columns) {
  return std::ranges::any_of(columns.changes, [&](const SchemaChange& other) {
    return &other != &change && other.kind == kRenamed &&
           std::ranges::mismatch(other.path, change.path).in1 == other.path.end();
  });
}

const Schema& OldSiblings(const SchemaChange& change, const SchemaComparison& columns,
                          const SinkSpec& before) {
  const FieldPath path(change.path.begin(), change.path.end() - 1);
  const auto parent = std::ranges::find(columns.kept, path, &KeptField::path);
  return parent == columns.kept.end() ? before.fields : parent->before->type.children;
}

/// A run matches columns by name, so to it a renamed one is new too.
Ruling ForNewColumn(const SchemaChange& change, const SchemaComparison& columns,
                    const SinkSpec& before, const SinkSpec& after) {
  if (std::ranges::contains(OldSiblings(change, columns, before), Lowercase(change.after->name),
                            [](const Field& field) { return Lowercase(field.name); })) {
    return NewTable("the table has a column whose name differs only in case");
  }
  if (std::ranges::contains(TermsOf(before), Dotted(change.path), PartitionName)) {
    return NewTable("the table has a partition field of that name");
  }
  if (change.after->required) {
    return NewTable(change.kind == kAdded
                        ? "the table's rows have no value for a required column"
                        : "to a run it is a new required column; or rename it in the table first");
  }
  return IfEvolved(after, change.kind == kAdded
                              ? Compatible("the next run adds it to the table")
                              : Breaking("the next run adds a column, and the old one gets nulls"));
}

Ruling ForNewType(const SchemaChange& change, Ruling for_readers, const SinkSpec& after) {
  const Type was = StoredInIceberg(change.before->type);
  const Type is = StoredInIceberg(change.after->type);
  if (Widens(is, was)) {
    return NewTable("a table cannot narrow a column; a run writes into the old, wider one");
  }
  if (!Widens(was, is)) {
    return NewTable(
        "a table can only turn int to long or float to double, or add to a decimal's precision");
  }
  return IfEvolved(after, change.kind == kWidened
                              ? Compatible("the next run widens it in the table")
                              : for_readers);
}

bool SameValues(const PartitionTerm& left, const PartitionTerm& right) {
  return left.column == right.column && left.transform == right.transform;
}

/// A term without a name of its own takes whichever is free.
bool AsksForTakenName(const PartitionTerm& term, const SinkSpec& before, const SinkSpec& after) {
  const bool is_dropped_column = FindByDottedName(before.fields, term.name) != nullptr &&
                                 FindByDottedName(after.fields, term.name) == nullptr;
  return is_dropped_column || std::ranges::any_of(TermsOf(before), [&](const PartitionTerm& old) {
           return PartitionName(old) == term.name && !SameValues(old, term);
         });
}

Ruling ForPartitions(const SinkSpec& before, const SinkSpec& after) {
  const auto is_kept = [](const PartitionTerm& old, const PartitionTerm& term) {
    return SameValues(old, term) && (term.name.empty() || term.name == PartitionName(old));
  };
  const std::optional<Terms>& terms = std::get<IcebergSinkSpec>(after.connector).partitions;
  if (!terms || std::ranges::equal(TermsOf(before), *terms, is_kept)) {
    return Compatible("the table keeps the partitions that it has");
  }
  for (const PartitionTerm& term : *terms) {
    if (AsksForTakenName(term, before, after)) {
      return NewTable(
          "a partition field asks for a name that the table has in use; give it another");
    }
  }
  return IfEvolved(after, Compatible("the next run changes the spec, and old files keep theirs"));
}

std::string Listed(const Terms& terms) {
  std::vector<std::string> texts;
  for (PartitionTerm term : terms) {
    if (PartitionName({.column = term.column, .transform = term.transform}) == term.name) {
      term.name.clear();
    }
    texts.push_back(ToString(term));
  }
  return texts.empty() ? "[]" : fmt::to_string(fmt::join(texts, ", "));
}

}  // namespace

Ruling JudgeTableColumn(const SchemaChange& change, Ruling for_readers,
                        const SchemaComparison& columns, const SinkSpec& before,
                        const SinkSpec& after) {
  const bool changes_type =
      change.kind == kWidened || change.kind == kNarrowed || change.kind == kRetyped;
  if (change.kind == kDescribed || IsPartOfRenamed(change, columns) ||
      (changes_type &&
       StoredInIceberg(change.before->type) == StoredInIceberg(change.after->type))) {
    return for_readers;
  }
  if (change.in_map_key) return NewTable("a table cannot change a map's key");
  if (changes_type) return ForNewType(change, for_readers, after);
  switch (change.kind) {
    case kAdded:
    case kRenamed: return ForNewColumn(change, columns, before, after);
    case kRemoved: {
      constexpr Ruling kNulls =
          Breaking("the table keeps the column, and new rows have nulls in it");
      return change.before->required ? IfEvolved(after, kNulls) : kNulls;
    }
    case kMadeOptional: return IfEvolved(after, for_readers);
    case kMadeRequired:
      // The key asks for it, and has its own ruling.
      if (std::ranges::contains(after.primary_key, Dotted(change.path))) return for_readers;
      return NewTable("the table's rows may hold nulls there; a run leaves the column optional");
    default: return for_readers;
  }
}

Ruling JudgeTableKey(const std::vector<std::string>& before,
                     const std::vector<std::string>& after) {
  if (std::ranges::is_permutation(before, after)) {
    return Compatible("the order of a key's columns means nothing to the table");
  }
  return before.empty() ? Breaking("a record now replaces every row that has its key")
                        : NewTable("the table's rows were told apart by the old key");
}

std::optional<Change> ComparePartitions(const SinkSpec& before, const SinkSpec& after) {
  const auto* was = std::get_if<IcebergSinkSpec>(&before.connector);
  const auto* is = std::get_if<IcebergSinkSpec>(&after.connector);
  if (was == nullptr || is == nullptr) return std::nullopt;
  Change change =
      ValueChange("target.partition_by", was->partitions.transform(Listed),
                  is->partitions.transform(Listed), ForPartitions(before, after), after.location);
  if (change.before == change.after) return std::nullopt;
  if (!TermsOf(after).empty()) {
    change.location = is->partitions->front().location;
  } else if (!is->partitions && !TermsOf(before).empty()) {
    change.location = was->partitions->front().location;
  } else {
    change.is_setting = true;
  }
  return change;
}

}  // namespace weir::diff
