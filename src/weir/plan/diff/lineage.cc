#include "weir/plan/diff/lineage.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "weir/plan/source_columns.h"
#include "weir/plan/type_rules.h"

namespace weir::diff {
namespace {

/// A source field, and the way to it.
struct Place {
  const Field* field = nullptr;
  std::string path;

  [[nodiscard]] Place Child(std::size_t index) const {
    const Field& child = field->type.children[index];
    if (field->type.kind == TypeKind::kStruct) {
      return {&child, fmt::format("{}.{}", path, child.source_name.value_or(child.name))};
    }
    const bool is_key = field->type.kind == TypeKind::kMap && index == 0;
    return {&child, path + (is_key ? "[key]" : "[]")};
  }
};

class Tracer {
 public:
  explicit Tracer(const Plan& plan) : plan_(plan) {
    for (const ColumnMapping& line : plan.pipeline.mapping.columns) {
      lines_.emplace(line.name.text, line.from.location);
    }
  }

  Lineage Run() && {
    if (plan_.explode) lineage_.explode = Follow(*plan_.explode).path;
    for (const Output& output : plan_.outputs) Trace({}, output);
    return std::move(lineage_);
  }

  Lineage RunOnSource() && {
    for (std::size_t i = 0; i < plan_.source.size(); ++i) {
      TraceWhole({plan_.source[i].name}, Root(i), plan_.source[i].location);
    }
    return std::move(lineage_);
  }

 private:
  [[nodiscard]] Place Root(std::size_t index) const {
    const SourceSpec& source = plan_.pipeline.source;
    const Field& column = plan_.source[index];
    if (index < source.fields.size()) return {&column, column.source_name.value_or(column.name)};
    const std::size_t first_metadata = plan_.source.size() - source.metadata.size();
    if (index >= first_metadata) {
      return {&column,
              fmt::format("({})", MetadataName(source.metadata[index - first_metadata].kind))};
    }
    if (std::holds_alternative<RawFormat>(source.key->format)) return {&column, "(key)"};
    const Field& field = source.key->fields[index - source.fields.size()];
    return {&column, "(key)." + field.source_name.value_or(field.name)};
  }

  [[nodiscard]] Place Follow(const SourcePath& path) const {
    Place place =
        path.from_element ? Follow(*plan_.explode).Child(0) : Root(std::get<int>(path.steps[0]));
    for (const PathStep& step : std::span(path.steps).subspan(path.from_element ? 0 : 1)) {
      if (const auto* key = std::get_if<std::string>(&step)) {
        place.field = &place.field->type.children[1];
        place.path += fmt::format("['{}']", *key);
      } else {
        place = place.Child(std::get<int>(step));
      }
    }
    return place;
  }

  void Trace(const FieldPath& parent, const Output& output) {
    const FieldPath path = Below(parent, output.field.name);
    if (const auto* built = std::get_if<BuiltOutput>(&output.origin)) {
      Origin& origin = lineage_.origins[path];
      origin.location = output.field.location;
      if (built->null_with) origin.null_with = Follow(*built->null_with).path;
      for (const Output& field : built->fields) Trace(path, field);
      return;
    }
    const auto& read = std::get<ReadOutput>(output.origin);
    const auto line = lines_.find(Dotted(path));
    TraceWhole(path, Follow(read.from),
               line == lines_.end() ? output.field.location : line->second);
    const Type& type = read.source.type;
    if (read.cast && type != *read.cast && !Widens(type, *read.cast)) {
      lineage_.origins[path].cast = read.cast;
    }
  }

  /// What is read whole has the fields of its source, by name and in order.
  void TraceWhole(const FieldPath& path, const Place& place, const Location& location) {
    Origin& origin = lineage_.origins[path];
    origin.from = place.path;
    origin.location = location;
    const Schema& children = place.field->type.children;
    for (std::size_t i = 0; i < children.size(); ++i) {
      TraceWhole(Below(path, children[i].name), place.Child(i), location);
    }
  }

  const Plan& plan_;
  std::map<std::string, Location> lines_;
  Lineage lineage_;
};

/// What the field and those within it read.
std::vector<std::string_view> ReadWithin(const Lineage& lineage, const FieldPath& path) {
  std::vector<std::string_view> read;
  for (auto at = lineage.origins.find(path); at != lineage.origins.end(); ++at) {
    if (std::ranges::mismatch(path, at->first).in1 != path.end()) break;
    if (!at->second.from.empty()) read.emplace_back(at->second.from);
  }
  return read;
}

}  // namespace

Lineage LineageOf(const Plan& plan) { return Tracer(plan).Run(); }

Lineage LineageOfSource(const Plan& plan) { return Tracer(plan).RunOnSource(); }

bool ShareAnOrigin(const Lineage& before, const FieldPath& old_path, const Lineage& after,
                   const FieldPath& new_path) {
  const std::string& was = before.origins.at(old_path).from;
  const std::string& is = after.origins.at(new_path).from;
  if (!was.empty() && !is.empty()) return was == is;
  const std::vector<std::string_view> old_reads = ReadWithin(before, old_path);
  const std::vector<std::string_view> new_reads = ReadWithin(after, new_path);
  // One value is not the struct that it was put into, or taken out of.
  if ((!was.empty() && old_reads.size() == 1) || (!is.empty() && new_reads.size() == 1)) {
    return false;
  }
  return std::ranges::find_first_of(old_reads, new_reads) != old_reads.end();
}

}  // namespace weir::diff
