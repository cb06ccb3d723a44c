#include "weir/plan/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/limits.h"
#include "weir/base/text.h"
#include "weir/plan/changelog.h"
#include "weir/plan/infer_outputs.h"
#include "weir/plan/keys.h"
#include "weir/plan/partitions.h"
#include "weir/plan/projection.h"
#include "weir/plan/source_columns.h"
#include "weir/plan/sql_lines.h"
#include "weir/plan/table_key.h"
#include "weir/plan/type_rules.h"
#include "weir/plan/wiring.h"

namespace weir {
namespace {

bool Feeds(const Type& from, const Type& to) { return Fits(from, to) || Widens(from, to); }

/// The dialect has reported such a type already.
bool HasWrongName(const Type& type) {
  return (type.kind == TypeKind::kUnsupported && type.name.empty()) ||
         std::ranges::any_of(type.children, HasWrongName, &Field::type);
}

/// ConversionHint() for a line that SQL gave.
std::string SqlConversionHint(const Field& source, const Type& to) {
  if (CanCast(source, to)) return fmt::format("CAST it to Flink's type for {}", ToString(to));
  if (source.type.is_numeric() && to.kind == TypeKind::kTimestamp) {
    return "declare it as a timestamp in the stream, and say in timestamp_units what it counts";
  }
  return fmt::format(
      "columns are filled by position: check their order, or declare the output as {}",
      ToString(source.type));
}

/// How to get from the route's type to `to`, which it does not feed as it is.
std::string ConversionHint(const Wire& wire, const Route& route, const Type& to) {
  const Field& source = route.stops.back();
  if (wire.line != nullptr && IsFromSql(*wire.line)) return SqlConversionHint(source, to);
  const std::string from = Printable(ToString(route.path));
  const std::string line = fmt::format("- {{ name: {}, from: {}, cast: \"{}\" }}",
                                       Printable(wire.name), from, ToString(to));
  if (CanCast(source, to)) return "convert it in mapping.columns: " + line;
  if (source.type.is_numeric() && to.kind == TypeKind::kTimestamp) {
    return fmt::format(
        "say in timestamp_units whether '{}' counts seconds, millis, micros or "
        "nanos, and convert it in mapping.columns: {}",
        from, line);
  }
  if (source.type.kind == TypeKind::kStruct && to.kind == TypeKind::kStruct) {
    return fmt::format("a struct mapped whole must fit exactly; or map each field, as {}.FIELD",
                       Printable(wire.name));
  }
  return fmt::format("no cast does this: declare the output as {}, or read another path",
                     ToString(source.type));
}

void CheckCast(const Wire& wire, const Route& route, const Type& cast, Diagnostics& diagnostics) {
  const Type& output = wire.output->type;
  if (!CanCast(route.stops.back(), cast)) {
    diagnostics.AddError(
        "invalid-cast", wire.line->cast_location,
        fmt::format("'{}' is {}, which cannot be cast to {}", Printable(wire.line->from.text),
                    ToString(route.type()), ToString(cast)),
        Feeds(route.type(), output) ? "remove the cast: the output needs none"
                                    : ConversionHint(wire, route, output));
  } else if (!Feeds(cast, output)) {
    diagnostics.AddError("type-mismatch", wire.line->cast_location,
                         fmt::format("the cast gives {}, but output '{}' is {}", ToString(cast),
                                     Printable(wire.name), ToString(output)),
                         ConversionHint(wire, route, output));
  }
}

void CheckType(const Wire& wire, const Route& route, Diagnostics& diagnostics) {
  const Type& output = wire.output->type;
  const std::optional<std::string> misfit = FindMisfit(route.type(), output);
  if (!misfit || Widens(route.type(), output)) return;
  diagnostics.AddError("type-mismatch",
                       wire.line != nullptr ? wire.line->from.location : wire.output->location,
                       fmt::format("'{}' cannot feed output '{}': {}",
                                   Printable(ToString(route.path)), Printable(wire.name), *misfit),
                       ConversionHint(wire, route, output));
}

/// `present` counts the route's leading segments that an enclosing built struct vouches for.
void CheckNullability(const Wire& wire, const Route& route, std::size_t present,
                      Diagnostics& diagnostics) {
  if (!wire.output->required || !route.MayBeNull(present)) return;
  const std::string from = ToString(route.path);
  const auto unvouched = std::span(route.path).subspan(present);
  const bool looks_up = std::ranges::any_of(unvouched, &Segment::is_map_key);
  diagnostics.AddError(
      "nullable-source", wire.output->location,
      fmt::format("output '{}' is required, but its source '{}' may be null", Printable(wire.name),
                  Printable(from)),
      looks_up ? "a map may lack any key: remove `required` from the output"
               : fmt::format("remove `required` from the output, or declare '{}' and what holds it "
                             "`required: true`; a key column is never required",
                             Printable(from)));
}

ReadOutput CheckRead(const Wire& wire, const Route& route, std::size_t present,
                     Diagnostics& diagnostics) {
  ReadOutput read{.from = route.ToSourcePath(), .source = route.stops.back()};
  read.source.required = !route.MayBeNull(0);
  if (wire.line != nullptr) read.cast = wire.line->cast;
  if (HasWrongName(route.type()) || HasWrongName(wire.output->type)) return read;
  if (read.cast) {
    CheckCast(wire, route, *read.cast, diagnostics);
  } else {
    CheckType(wire, route, diagnostics);
  }
  CheckNullability(wire, route, present, diagnostics);
  return read;
}

/// Returns false if one of the paths leads nowhere.
bool CollectRoutes(const Wire& built, std::vector<const Route*>& routes) {
  return std::ranges::all_of(built.fields, [&](const Wire& field) {
    if (field.route) routes.push_back(&*field.route);
    return field.route || (!field.fields.empty() && CollectRoutes(field, routes));
  });
}

/// The deepest source struct that strictly contains all the routes. The alias is not one.
std::optional<Route> FindContainer(std::span<const Route* const> routes) {
  const Route& first = *routes.front();
  const auto contains_all = [&](std::size_t length) {
    const auto prefix = std::span(first.path).first(length);
    return std::ranges::all_of(routes, [&](const Route* route) {
      return !route->from_element && route->path.size() > length &&
             std::ranges::equal(prefix, std::span(route->path).first(length));
    });
  };
  for (std::size_t length = first.path.size() - 1; length > 0; --length) {
    if (first.stops[length - 1].type.kind == TypeKind::kStruct && contains_all(length)) {
      return first.Prefix(length);
    }
  }
  return std::nullopt;
}

Output CheckOutput(const Wire& wire, std::size_t present, Diagnostics& diagnostics);

/// While a field's path is wrong the container is unknown, and so nullability goes unchecked.
constexpr std::size_t kAllPresent = kMaxPathSteps;

BuiltOutput CheckBuilt(const Wire& wire, std::size_t present, Diagnostics& diagnostics) {
  BuiltOutput built;
  if (std::vector<const Route*> routes; !CollectRoutes(wire, routes)) {
    present = kAllPresent;
  } else if (const std::optional<Route> container = FindContainer(routes);
             container && container->MayBeNull(present)) {
    CheckNullability(wire, *container, present, diagnostics);
    built.null_with = container->ToSourcePath();
    present = container->path.size();
  }
  for (const Wire& field : wire.fields) {
    built.fields.push_back(CheckOutput(field, present, diagnostics));
  }
  return built;
}

Output CheckOutput(const Wire& wire, std::size_t present, Diagnostics& diagnostics) {
  Output output{.field = *wire.output};
  if (!wire.fields.empty()) {
    output.origin = CheckBuilt(wire, present, diagnostics);
  } else if (wire.route) {
    output.origin = CheckRead(wire, *wire.route, present, diagnostics);
  }
  return output;
}

/// Makes an inferred output required where nothing on the way to its value may be null.
void InferNullability(const Wire& wire, std::size_t present, Output& output) {
  auto* built = std::get_if<BuiltOutput>(&output.origin);
  if (built == nullptr) {
    output.field.required = wire.route && !wire.route->MayBeNull(present);
    return;
  }
  output.field.required = !built->null_with;
  if (built->null_with) present = built->null_with->steps.size();
  for (std::size_t i = 0; i < wire.fields.size(); ++i) {
    InferNullability(wire.fields[i], present, built->fields[i]);
    output.field.type.children[i] = built->fields[i].field;
  }
}

std::int64_t CountColumns(const Schema& fields) {
  std::int64_t count = std::ssize(fields);
  for (const Field& field : fields) count += CountColumns(field.type.children);
  return count;
}

/// `owner` is "source" or "output".
bool CheckWidth(const Schema& fields, std::string_view owner, Diagnostics& found) {
  const std::int64_t count = CountColumns(fields);
  if (count <= kMaxColumns) return true;
  found.AddError("too-many-columns", fields.back().location,
                 fmt::format("the {} has {} columns, more than the limit of {}", owner,
                             WithCommas(count), WithCommas(kMaxColumns)),
                 "declare only the fields that are needed, or a wide part as json");
  return false;
}

void CheckMapping(Plan& plan, Diagnostics& found) {
  SinkSpec& sink = plan.pipeline.sink;
  if (sink.inferred) InferOutputs(plan.pipeline, plan.source, found);
  const Wiring wiring = WireOutputs(plan.pipeline, plan.source, found);
  plan.explode = wiring.explode;
  for (const Wire& wire : wiring.outputs) {
    const std::size_t present = FeedsTableKey(plan.pipeline, wire) ? kAllPresent : 0;
    plan.outputs.push_back(CheckOutput(wire, present, found));
  }
  for (std::size_t i = 0; sink.inferred && i < plan.outputs.size(); ++i) {
    InferNullability(wiring.outputs[i], 0, plan.outputs[i]);
    sink.fields[i] = plan.outputs[i].field;
  }
}

}  // namespace

std::optional<Plan> CheckPipeline(const Pipeline& pipeline, Diagnostics& diagnostics) {
  // Apart from the caller's, which would swallow a fault that a sibling pipeline shares.
  Diagnostics found;
  Plan plan{.pipeline = pipeline, .source = SourceColumns(pipeline.source, found)};
  const SinkSpec& sink = plan.pipeline.sink;
  if (!CheckWidth(plan.source, "source", diagnostics)) return std::nullopt;
  if (!pipeline.query) CheckMapping(plan, found);
  CheckWidth(sink.fields, "output", found);
  SettleKeys(plan, found);
  CheckPartitions(sink, found);

  for (const Diagnostic& diagnostic : found.all()) diagnostics.Add(diagnostic);
  if (found.has_errors()) return std::nullopt;
  if (!TakesOnlyKeysOfRetractions(sink)) AllowBareRetractions(plan);
  DropUnreadFields(plan);
  return plan;
}

}  // namespace weir
