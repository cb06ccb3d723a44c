#include "weir/export/flink/select.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "weir/export/flink/casts.h"
#include "weir/export/flink/quote.h"
#include "weir/export/flink/times.h"
#include "weir/export/flink/types.h"
#include "weir/export/flink/value.h"

namespace weir::flink {
namespace {

using enum TypeKind;

/// Every column is named through one of these, so that no name of a contract can clash with them.
constexpr const char* kRecord = "`src`";
constexpr const char* kElement = "`elem`";

/// A part of a record, as the format gives it.
struct Place {
  Value value;
  const Field* wire = nullptr;
  const Field* declared = nullptr;

  [[nodiscard]] Place Child(std::size_t index, std::string sql) const {
    const Field& child = declared->type.children[index];
    const bool is_named = declared->type.kind == kStruct;
    return {{.sql = std::move(sql), .path = is_named ? value.path + "." + child.name : value.path},
            &wire->type.children[index],
            &child};
  }

  [[nodiscard]] Place Member(std::size_t index) const {
    return Child(index, value.sql + "." + QuoteName(wire->type.children[index].name));
  }
};

Value Decode(const Place& place) {
  const Type& wire = place.wire->type;
  const Type& declared = place.declared->type;
  if (wire.kind == kString && declared.kind == kDate) {
    return place.value.As(DateFromTextOrDays(place.value.sql));
  }
  return Convert(place.value, wire, declared, place.wire->epoch_unit);
}

/// Flink refuses a ROW that is cast within a branch, so the cast goes around the CASE.
std::string Row(const std::vector<std::string>& fields, const Type& type,
                const std::optional<std::string>& null_with) {
  const std::string row = fmt::format("ROW({})", fmt::join(fields, ", "));
  if (!null_with) return Cast(row, type);
  return Cast(fmt::format("CASE WHEN {} IS NOT NULL THEN {} END", *null_with, row), type);
}

/// The place as `to`, which its declared type fits or widens to.
std::string Land(const Place& place, const Type& to) {
  if (!to.is_nested()) return Convert(Decode(place), place.declared->type, to).sql;
  if (to.kind == kStruct) {
    std::vector<std::string> fields;
    bool changes = false;
    for (std::size_t i = 0; i < to.children.size(); ++i) {
      const Place member = place.Member(i);
      fields.push_back(Land(member, to.children[i].type));
      changes |= fields.back() != member.value.sql;
    }
    if (changes) return Row(fields, to, place.value.sql);
  }
  const std::string& sql = place.value.sql;
  return ValueType(place.wire->type) == ValueType(to) ? sql : Cast(sql, to);
}

/// `qualifier` is empty, or the table's alias and a dot.
Place ColumnPlace(const Plan& plan, const Records& records, int column,
                  const std::string& qualifier) {
  const Field& wire = records.wire[column];
  Value value{.sql = qualifier + QuoteName(wire.name), .path = plan.source[column].name};
  if (records.key_reading == KeyReading::kJsonText && IsKeyColumn(plan, column)) {
    const Value key{.sql = qualifier + QuoteName(records.key_name), .path = "the key"};
    value.sql = Checked(key, fmt::format("{0} IS JSON OBJECT OR {0} IN ('', 'null')", key.sql),
                        "is not a JSON object",
                        fmt::format("JSON_VALUE({}, '$.{}' RETURNING STRING)", key.sql, wire.name));
  }
  return {std::move(value), &wire, &plan.source[column]};
}

std::string Select(const std::vector<std::string>& items, const std::string& from) {
  return fmt::format("SELECT\n  {}\nFROM {}", fmt::join(items, ",\n  "), from);
}

std::string Named(const std::string& sql, const std::string& name) {
  return sql + " AS " + QuoteName(name);
}

class Selector {
 public:
  Selector(const Plan& plan, const Records& records) : plan_(plan), records_(records) {}

  std::string Run(const std::string& table) {
    std::string from = fmt::format("{} AS {}", table, kRecord);
    if (plan_.explode) from += "\nCROSS JOIN " + Unnest(Follow(*plan_.explode));
    std::vector<std::string> items;
    items.reserve(plan_.outputs.size());
    for (const Output& output : plan_.outputs) {
      items.push_back(Named(Write(output), output.field.name));
    }
    return Select(items, from);
  }

 private:
  std::string Unnest(const Place& array) {
    element_ = array.Child(0, fmt::format("{}.`value`", kElement));
    const std::string& sql = array.value.sql;
    if (element_.wire->type.kind != kStruct) {
      return fmt::format("UNNEST({}) AS {} (`value`)", sql, kElement);
    }
    if (!element_.declared->required) {
      // UNNEST passes over an array's null structs, but not a map's. This map copies nothing.
      return fmt::format("UNNEST(MAP_FROM_ARRAYS({0}, {0})) AS {1} (`key`, `value`)", sql,
                         kElement);
    }
    element_.value.sql = kElement;
    std::vector<std::string> names = FieldNames(element_.wire->type.children);
    std::ranges::transform(names, names.begin(), QuoteName);
    return fmt::format("UNNEST({}) AS {} ({})", sql, kElement, fmt::join(names, ", "));
  }

  [[nodiscard]] Place Follow(const SourcePath& path) const {
    std::span<const PathStep> steps = path.steps;
    Place place = element_;
    if (!path.from_element) {
      place = ColumnPlace(plan_, records_, std::get<int>(steps[0]), std::string(kRecord) + ".");
      steps = steps.subspan(1);
    }
    for (const PathStep& step : steps) {
      const auto* key = std::get_if<std::string>(&step);
      place = key == nullptr
                  ? place.Member(std::get<int>(step))
                  : place.Child(1, fmt::format("{}[{}]", place.value.sql, QuoteText(*key)));
    }
    return place;
  }

  [[nodiscard]] std::string Read(const ReadOutput& read, const Type& to) const {
    const Place place = Follow(read.from);
    if (!read.cast) return Land(place, to);
    const Type& from = place.declared->type;
    const TypeKind kind = read.cast->kind;
    Value value = Decode(place);
    if (from.kind == kString && kind != kString && kind != kBinary && kind != kJson) {
      value.sql = fmt::format("TRIM({})", value.sql);
    }
    value = Convert(value, from, *read.cast, place.declared->epoch_unit);
    return Convert(value, *read.cast, to).sql;
  }

  [[nodiscard]] std::string Write(const Output& output) const {
    if (const auto* read = std::get_if<ReadOutput>(&output.origin)) {
      return Read(*read, output.field.type);
    }
    const auto& built = std::get<BuiltOutput>(output.origin);
    std::vector<std::string> fields;
    fields.reserve(built.fields.size());
    for (const Output& field : built.fields) fields.push_back(Write(field));
    return Row(fields, output.field.type, built.null_with.transform([&](const SourcePath& path) {
      return Follow(path).value.sql;
    }));
  }

  const Plan& plan_;
  const Records& records_;
  Place element_;
};

}  // namespace

std::string SelectOutputs(const Plan& plan, const Records& records, const std::string& table) {
  return Selector(plan, records).Run(table);
}

std::string SelectSource(const Plan& plan, const Records& records, const std::string& table,
                         int event_time) {
  const std::string qualifier = std::string(kRecord) + ".";
  std::vector<std::string> items;
  for (int column = 0; column < std::ssize(plan.source); ++column) {
    const Field& field = plan.source[column];
    const std::string sql = column == event_time
                                ? qualifier + QuoteName(records.event_time_name)
                                : Land(ColumnPlace(plan, records, column, qualifier), field.type);
    items.push_back(Named(sql, field.name));
  }
  return Select(items, fmt::format("{} AS {}", table, kRecord));
}

std::string ComputeColumn(const Plan& plan, const Records& records, int column) {
  return Decode(ColumnPlace(plan, records, column, "")).sql;
}

}  // namespace weir::flink
