#include "weir/dialect/sql/bind.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "weir/base/limits.h"
#include "weir/base/text.h"
#include "weir/document/node.h"
#include "weir/model/identifier.h"

namespace weir::sql {
namespace {

/// A column of the stream or of the UNNEST, or what a path reaches from one.
struct Value {
  std::string name;
  /// As a mapping spells it.
  std::string path;
  /// Null for metadata, and where the path leads nowhere.
  const Type* type = nullptr;
  bool is_of_element = false;

  [[nodiscard]] bool Is(TypeKind kind) const { return type != nullptr && type->kind == kind; }

  [[nodiscard]] Value Below(const Step& step) const {
    Value next{.is_of_element = is_of_element};
    if (step.is_key) {
      next.path = fmt::format("{}['{}']", path, step.name);
      if (Is(TypeKind::kMap)) next.type = &type->children[1].type;
      return next;
    }
    next.name = step.name;
    // With its backticks, a name such as `a.b` is no path, and so is not taken for two steps.
    const bool is_plain = step.name.find_first_of(".[") == std::string::npos;
    next.path = is_plain ? path + "." + step.name : fmt::format("{}.`{}`", path, step.name);
    if (!Is(TypeKind::kStruct)) return next;
    if (const auto index = FindField(type->children, step.name)) {
      next.type = &type->children[*index].type;
    }
    return next;
  }

  [[nodiscard]] std::vector<Value> Fields() const {
    std::vector<Value> fields;
    for (const Field& field : type->children) fields.push_back(Below({.name = field.name}));
    return fields;
  }
};

using Values = std::vector<Value>;

struct Table {
  /// Empty for an UNNEST with no alias.
  std::string name;
  Values columns;
};

Values ColumnsOf(const SourceSpec& source) {
  Values columns;
  const auto add = [&](const std::string& name, const Type* type) {
    columns.push_back({.name = name, .path = name, .type = type});
  };
  for (const Field& field : source.fields) add(field.name, &field.type);
  if (source.key) {
    for (const Field& field : source.key->fields) add(source.key->prefix + field.name, &field.type);
  }
  for (const MetadataColumn& column : source.metadata) add(column.name, nullptr);
  return columns;
}

class Binder {
 public:
  Binder(const Select& select, const SourceSpec& source, Diagnostics& diagnostics)
      : select_(select), diagnostics_(diagnostics), tables_{{select.table, ColumnsOf(source)}} {}

  Mappable<Binding> Run() && {
    if (select_.unnest) {
      WEIR_TRY(AddUnnest(*select_.unnest));
      if (diagnostics_.has_errors()) return Binding();
    }
    for (const Item& item : select_.items) {
      for (const Value& value : item.is_star ? Expand(item) : Resolve(item)) {
        WEIR_TRY(AddColumn(item, value));
      }
    }
    if (select_.unnest && !reads_element_) return std::unexpected("an UNNEST that no column reads");
    return std::move(binding_);
  }

 private:
  Mappable<void> AddColumn(const Item& item, const Value& value) {
    if (item.cast && value.type != nullptr && value.type->is_nested()) {
      return std::unexpected("a CAST of the nested value " + Quoted(value.path));
    }
    // A mapping's cast would round it.
    const bool has_fraction = value.type != nullptr && value.type->is_numeric() &&
                              (value.type->is_floating() || value.type->scale > 0);
    if (item.cast && item.cast->is_integer() && has_fraction) {
      return std::unexpected("a CAST that cuts the fraction off " + Quoted(value.path));
    }
    // Stars multiply, so the size of the SQL does not bound this.
    if (std::ssize(binding_.headings) == kMaxColumns) return std::unexpected("too many columns");
    reads_element_ = reads_element_ || value.is_of_element;
    binding_.mapping.columns.push_back({.from = {.text = value.path, .location = item.location},
                                        .cast = item.cast,
                                        .cast_location = item.cast_location});
    binding_.headings.push_back({.name = item.alias.empty() ? value.name : item.alias,
                                 .is_alias = !item.alias.empty(),
                                 .location = item.location});
    return {};
  }

  /// A mapping's alias must be an identifier, and no source column's name in any case.
  [[nodiscard]] std::string NameElement(const std::string& alias) const {
    std::string name = IsIdentifier(alias) ? alias : "element";
    const auto lowercase = [](const Value& column) { return Lowercase(column.name); };
    while (std::ranges::contains(tables_[0].columns, Lowercase(name), lowercase)) name += '_';
    return name;
  }

  Mappable<void> AddUnnest(const Unnest& unnest) {
    const Location& location = unnest.array.location;
    const Values found = Resolve(unnest.array);
    if (found.empty()) return {};
    const Value& array = found.front();
    if (array.Is(TypeKind::kMap) || (array.type == nullptr && array.path == array.name)) {
      return std::unexpected("an UNNEST of " + Quoted(array.path) + ", which is no array");
    }
    if (!array.Is(TypeKind::kList)) {
      diagnostics_.AddError("invalid-explode", location,
                            fmt::format("the stream has no array {}", Quoted(array.path)),
                            "name an array, or remove the UNNEST");
      return {};
    }
    const Value element{.path = NameElement(unnest.alias),
                        .type = &array.type->children[0].type,
                        .is_of_element = true};
    binding_.mapping.explode = {.path = {array.path, location}, .alias = {element.path, location}};
    Table table{unnest.alias, element.Is(TypeKind::kStruct) ? element.Fields() : Values{element}};
    NameColumns(unnest, table.columns);
    if (table.name == tables_[0].name) {
      diagnostics_.AddError("bad-sql", location,
                            "the stream and the UNNEST are both called " + Quoted(table.name),
                            "give one of them another alias");
    }
    tables_.push_back(std::move(table));
    return {};
  }

  void NameColumns(const Unnest& unnest, Values& columns) {
    if (unnest.columns.empty()) {
      // Flink names a sole column after the alias, even that of a struct with one field.
      if (columns.size() == 1 && !unnest.alias.empty()) columns[0].name = unnest.alias;
    } else if (unnest.columns.size() == columns.size()) {
      for (std::size_t i = 0; i < columns.size(); ++i) columns[i].name = unnest.columns[i].text;
    } else {
      diagnostics_.AddError("bad-sql", unnest.columns.front().location,
                            fmt::format("the UNNEST gives {}, but the list has {}",
                                        Counted(std::ssize(columns), "column"),
                                        Counted(std::ssize(unnest.columns), "name")),
                            "an array of structs gives a column for each field; name them all, in "
                            "their order, or leave the list out");
    }
  }

  [[nodiscard]] std::span<const Table> TableNamed(const Step& step) const {
    const auto table = std::ranges::find(tables_, step.name, &Table::name);
    if (table == tables_.end()) return {};
    return {table, 1};
  }

  /// One value, or none after an error. A table's name hides a column's.
  Values Resolve(const Item& item) {
    std::span<const Step> path = item.path;
    std::span<const Table> tables = tables_;
    if (path.size() > 1 && !path[1].is_key && !TableNamed(path[0]).empty()) {
      tables = TableNamed(path[0]);
      path = path.subspan(1);
    }
    Values found;
    for (const Table& table : tables) {
      for (const Value& column : table.columns) {
        if (column.name == path[0].name) found.push_back(column);
      }
    }
    if (found.size() != 1) {
      ReportName(path[0].name, found.empty(), tables, item.location);
      return {};
    }
    for (const Step& step : path.subspan(1)) found[0] = found[0].Below(step);
    return found;
  }

  void ReportName(const std::string& name, bool is_unknown, std::span<const Table> tables,
                  const Location& location) {
    constexpr int kMostErrors = 100;
    if (++wrong_names_ > kMostErrors) return;
    if (!is_unknown) {
      diagnostics_.AddError("bad-sql", location,
                            fmt::format("the name {} is ambiguous", Quoted(name)),
                            "put its table's alias before it, or rename the UNNEST's columns");
      return;
    }
    std::vector<std::string> names;
    for (const Table& table : tables) {
      for (const Value& column : table.columns) {
        if (!column.name.empty()) names.push_back(column.name);
      }
    }
    const bool is_in_one = tables.size() < tables_.size();
    diagnostics_.AddError(
        "unknown-source", location,
        fmt::format("{} has no column {}", is_in_one ? Quoted(tables[0].name) : "the stream",
                    Quoted(name)),
        SuggestChoice(name, names));
  }

  Values Expand(const Item& star) {
    std::span<const Table> tables = tables_;
    if (!star.path.empty()) tables = TableNamed(star.path[0]);
    if (star.path.size() <= 1 && !tables.empty()) {
      Values columns;
      for (const Table& table : tables) {
        columns.insert(columns.end(), table.columns.begin(), table.columns.end());
      }
      return columns;
    }
    const Values found = Resolve(star);
    if (found.empty()) return {};
    if (found[0].Is(TypeKind::kStruct)) return found[0].Fields();
    diagnostics_.AddError("invalid-path", star.location,
                          fmt::format("the stream has no struct {}", Quoted(found[0].path)),
                          "put .* after a table's alias or a struct");
    return {};
  }

  const Select& select_;
  Diagnostics& diagnostics_;
  /// The stream, then the UNNEST.
  std::vector<Table> tables_;
  Binding binding_;
  bool reads_element_ = false;
  int wrong_names_ = 0;
};

}  // namespace

Mappable<Binding> Bind(const Select& select, const SourceSpec& source, Diagnostics& diagnostics) {
  return Binder(select, source, diagnostics).Run();
}

}  // namespace weir::sql
