#include "weir/plan/infer_outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/plan/scope.h"

namespace weir {
namespace {

std::string RootOf(const std::string& path) { return path.substr(0, path.find_first_of(".[")); }

Field AsOptionalOutput(const Field& field) {
  Field output = AsOutput(field);
  output.required = false;
  return output;
}

std::optional<Field> Follow(const Scope& scope, const Written& path) {
  const auto route = ParsePath(path.text).and_then([&](const Path& p) { return scope.Resolve(p); });
  if (!route) return std::nullopt;
  return route->stops.back();
}

/// Puts `column` at the dotted `name`, in the place of whatever is there that is no struct on the
/// way to it.
void Place(Schema& fields, std::string_view name, Field column) {
  const std::string head(name.substr(0, name.find('.')));
  const bool is_leaf = head.size() == name.size();
  auto found = std::ranges::find(fields, head, &Field::name);
  if (found != fields.end() && (is_leaf || found->type.kind != TypeKind::kStruct)) {
    fields.erase(found);
    found = fields.end();
  }
  if (is_leaf) {
    column.name = head;
    fields.push_back(std::move(column));
    return;
  }
  if (found == fields.end()) {
    found =
        fields.insert(found, {.name = head, .type = Type::Struct({}), .location = column.location});
  }
  // The struct is built field by field now.
  for (Field& field : found->type.children) field.required = false;
  Place(found->type.children, name.substr(head.size() + 1), std::move(column));
}

/// The lines that read an element whole: one for each field if a path can name them all.
std::vector<ColumnMapping> LinesOfAlias(const Written& alias, const Type& element) {
  const auto is_nameable = [](const Field& field) {
    const Result<Path> path = ParsePath(field.name);
    return path && path->size() == 1;
  };
  if (element.kind != TypeKind::kStruct || !std::ranges::all_of(element.children, is_nameable)) {
    return {{.name = alias, .from = alias}};
  }
  std::vector<ColumnMapping> lines;
  lines.reserve(element.children.size());
  for (const Field& field : element.children) {
    lines.push_back({.name = {field.name, alias.location},
                     .from = {alias.text + "." + field.name, alias.location}});
  }
  return lines;
}

class Inference {
 public:
  Inference(Pipeline& pipeline, const Schema& source, Diagnostics& diagnostics)
      : mapping_(pipeline.mapping),
        outputs_(pipeline.sink.fields),
        source_(source),
        scope_(source),
        diagnostics_(diagnostics) {}

  void Run() {
    std::set<std::string> read;
    for (const ColumnMapping& line : mapping_.columns) read.insert(RootOf(line.from.text));
    if (mapping_.explode) {
      read.insert(RootOf(mapping_.explode->path.text));
      const std::optional<Field> array = Follow(scope_, mapping_.explode->path);
      if (array && array->type.kind == TypeKind::kList) {
        scope_.AddAlias(mapping_.explode->alias.text, array->type.children[0]);
      }
    }
    for (const Field& column : source_) {
      if (!read.contains(column.name)) outputs_.push_back(AsOptionalOutput(column));
    }
    for (const ColumnMapping& line : mapping_.columns) AddLine(line);
    if (mapping_.explode && !read.contains(mapping_.explode->alias.text)) {
      AddAlias(mapping_.explode->alias);
    }
    CheckNames();
  }

 private:
  void AddLine(const ColumnMapping& line) {
    // The checker reports a line that overlaps an earlier one.
    const std::string name = line.name.text + ".";
    const auto overlaps = [&](const std::string& earlier) {
      return earlier.starts_with(name) || name.starts_with(earlier);
    };
    if (std::ranges::any_of(placed_, overlaps)) return;
    placed_.push_back(name);

    Field column = AsOptionalOutput(Follow(scope_, line.from).value_or(Field()));
    if (line.cast) column.type = *line.cast;
    column.location = line.name.location;
    // A source's name may have dots, and must not take the line of a nested one.
    if (line.name.text.contains('.') && FindField(outputs_, line.name.text)) {
      ReportClash(line.name.text, line.name.location, "give the line another name");
    }
    Place(outputs_, line.name.text, std::move(column));
  }

  void AddAlias(const Written& alias) {
    const Type element = Follow(scope_, alias).value_or(Field()).type;
    for (ColumnMapping& line : LinesOfAlias(alias, element)) {
      if (FindField(outputs_, line.name.text) && line.name.text != alias.text) {
        ReportClash(line.name.text, alias.location,
                    fmt::format("list the fields of '{}' in mapping.columns, and rename this one",
                                Printable(alias.text)));
        line.name.text = alias.text + "_" + line.name.text;
      }
      AddLine(line);
      mapping_.columns.push_back(std::move(line));
    }
  }

  void CheckNames() {
    std::set<std::string> names;
    for (const ColumnMapping& line : mapping_.columns) names.insert(RootOf(line.name.text));
    std::set<std::string> taken;
    for (const Field& output : outputs_) {
      // The source's own columns have been checked.
      if (!taken.insert(Lowercase(output.name)).second && names.contains(output.name)) {
        ReportClash(output.name, output.location, "names must differ in more than their case");
      }
    }
  }

  void ReportClash(const std::string& name, const Location& location, std::string hint) {
    diagnostics_.AddError("duplicate-name", location,
                          fmt::format("the output would have two columns '{}'", Printable(name)),
                          std::move(hint));
  }

  Mapping& mapping_;
  Schema& outputs_;
  const Schema& source_;
  Scope scope_;
  /// The names of the lines so far, each with a dot at its end.
  std::vector<std::string> placed_;
  Diagnostics& diagnostics_;
};

}  // namespace

void InferOutputs(Pipeline& pipeline, const Schema& source, Diagnostics& diagnostics) {
  pipeline.sink.fields.clear();
  Inference(pipeline, source, diagnostics).Run();
}

}  // namespace weir
