#include "weir/plan/diff/change.h"

#include <fmt/format.h>

#include <utility>

namespace weir::diff {
namespace {

using enum SchemaChange::Kind;

std::string_view WordFor(SchemaChange::Kind kind) {
  switch (kind) {
    case kAdded: return "added";
    case kRemoved: return "removed";
    case kRenamed: return "renamed";
    case kMoved: return "moved";
    case kWidened: return "widened";
    case kNarrowed: return "narrowed";
    case kRetyped: return "retyped";
    case kMadeOptional: return "made-optional";
    case kMadeRequired: return "made-required";
    case kDescribed: return "described";
  }
  std::unreachable();
}

/// The part of the field that such a change concerns.
std::optional<std::string> PartOf(const std::optional<Field>& field, int index,
                                  SchemaChange::Kind kind) {
  if (!field) return std::nullopt;
  switch (kind) {
    case kAdded:
    case kRemoved: return ToString(field->type) + (field->required ? " not null" : "");
    case kRenamed: return field->name;
    case kMoved: return fmt::format("position {}", index + 1);
    case kWidened:
    case kNarrowed:
    case kRetyped: return ToString(field->type);
    case kMadeOptional:
    case kMadeRequired: return field->required ? "required" : "optional";
    case kDescribed:
      return field->description.empty() ? std::nullopt : std::optional(field->description);
  }
  std::unreachable();
}

}  // namespace

Change Describe(std::string_view section, const SchemaChange& change, Ruling ruling) {
  return {.path = fmt::format("{}.{}", section, Dotted(change.path)),
          .kind = WordFor(change.kind),
          .before = PartOf(change.before, change.old_index, change.kind),
          .after = PartOf(change.after, change.new_index, change.kind),
          .ruling = ruling,
          .location = (change.after ? change.after : change.before)->location};
}

Change ValueChange(std::string path, std::optional<std::string> before,
                   std::optional<std::string> after, Ruling ruling, Location location) {
  const std::string_view kind = before && after ? "changed" : WordFor(after ? kAdded : kRemoved);
  return {.path = std::move(path),
          .kind = kind,
          .before = std::move(before),
          .after = std::move(after),
          .ruling = ruling,
          .location = std::move(location)};
}

}  // namespace weir::diff
