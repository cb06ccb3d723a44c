#include "weir/dialect/seatunnel/fake_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "weir/base/base64.h"
#include "weir/dialect/seatunnel/fake_values.h"
#include "weir/dialect/seatunnel/schema.h"

namespace weir::seatunnel {
namespace {

struct TemplatedType {
  std::string_view name;
  TypeKind kind;
};

constexpr auto kTemplatedTypes = std::to_array<TemplatedType>({
    {.name = "string", .kind = TypeKind::kString},
    {.name = "tinyint", .kind = TypeKind::kInt8},
    {.name = "smallint", .kind = TypeKind::kInt16},
    {.name = "int", .kind = TypeKind::kInt32},
    {.name = "bigint", .kind = TypeKind::kInt64},
    {.name = "float", .kind = TypeKind::kFloat},
    {.name = "double", .kind = TypeKind::kDouble},
});

struct TimePart {
  std::string_view name;
  int least;
  int most;
};

constexpr auto kTimeParts = std::to_array<TimePart>({
    {.name = "date.year", .least = 1, .most = 9999},
    {.name = "date.month", .least = 1, .most = 12},
    {.name = "date.day", .least = 1, .most = 31},
    {.name = "time.hour", .least = 0, .most = 23},
    {.name = "time.minute", .least = 0, .most = 59},
    {.name = "time.second", .least = 0, .most = 59},
});

std::vector<std::string> ReadTemplate(Options& options, const std::string& key, const Type& type) {
  const Node& list = options[key];
  if (!list.is_list()) options.RejectValue(key, "write a list of values");
  std::vector<std::string> choices;
  for (const Node& item : list.items()) {
    if (auto json = FakeValueAsJson(options.reader(), item, type, key)) choices.push_back(*json);
  }
  return choices;
}

std::string ReadBound(Options& options, const std::string& key, const Type& type) {
  if (!options[key].exists()) return {};
  std::string json = FakeValueAsJson(options.reader(), options[key], type, key).value_or("");
  if (json.starts_with('"')) options.RejectValue(key, "write a finite number");
  return json;
}

FakeSourceSpec::Values ReadValues(Options& options, const TemplatedType& templated) {
  const Type type = Type::Of(templated.kind);
  const auto key = [&](std::string_view end) { return fmt::format("{}.{}", templated.name, end); };
  FakeSourceSpec::Values values{.choices = ReadTemplate(options, key("template"), type)};
  // As in SeaTunnel, a template is used whatever the mode.
  const auto needs_template =
      options.Choice<bool>(key("fake.mode"), {{"range", false}, {"template", true}});
  if (needs_template.value_or(false) && options[key("template")].items().empty()) {
    options.reader().AddError(options[key("fake.mode")], "missing-setting",
                              fmt::format("the mode 'template' needs '{}'", key("template")));
  }
  if (!type.is_numeric()) return values;
  values.min = ReadBound(options, key("min"), type);
  values.max = ReadBound(options, key("max"), type);
  // A long double holds every bigint.
  const auto number = [](const std::string& text) {
    return Node{.text = text.empty() ? "0" : text}.number();
  };
  if (!values.max.empty() && number(values.max) < number(values.min)) {
    options.RejectValue(key("max"), fmt::format("it is less than '{}', which is {}", key("min"),
                                                values.min.empty() ? "0 unless set" : values.min));
  }
  return values;
}

FakeSourceSpec::Values ReadValues(Options& options, const TimePart& part) {
  const std::string key = fmt::format("{}.template", part.name);
  FakeSourceSpec::Values values{.choices = ReadTemplate(options, key, Type::Of(TypeKind::kInt32))};
  for (const std::string& choice : values.choices) {
    const std::int64_t number = ParseInt64(choice).value_or(-1);
    if (number >= part.least && number <= part.most) continue;
    options.reader().AddError(options[key], "bad-setting",
                              fmt::format("'{}' cannot have {}", key, choice),
                              fmt::format("list numbers from {} to {}", part.least, part.most));
  }
  return values;
}

FakeSourceSpec ReadSizes(Options& options) {
  FakeSourceSpec spec;
  const auto read = [&](std::string_view key, int least, int& size) {
    size = static_cast<int>(options.Integer(key, least).value_or(size));
  };
  spec.row_count = options.Integer("row.num", 0).value_or(spec.row_count);
  spec.split_pause = std::chrono::milliseconds(
      options.Integer("split.read-interval", 0).value_or(spec.split_pause.count()));
  read("split.num", 1, spec.splits);
  read("string.length", 0, spec.string_length);
  read("bytes.length", 0, spec.bytes_length);
  read("array.size", 0, spec.array_size);
  read("map.size", 0, spec.map_size);
  return spec;
}

std::map<std::string, std::string> ReadConstants(SettingsReader& reader,
                                                 const TableSchema& schema) {
  std::map<std::string, std::string> constants;
  for (const Field& field : schema.fields) {
    const auto given = schema.defaults.find(field.name);
    if (given == schema.defaults.end()) continue;
    // Unlike a listed value, a default gives bytes as text.
    constants[field.name] =
        field.type.kind == TypeKind::kBinary
            ? JsonLiteral(EncodeBase64(reader.Text(*given->second, true)))
            : FakeValueAsJson(reader, *given->second, field.type, field.name).value_or("null");
  }
  for (const std::string& path : schema.null_fields) constants[path] = "null";
  return constants;
}

std::vector<FakeSourceSpec::Row> ReadRows(Options& options, const Schema& fields) {
  SettingsReader& reader = options.reader();
  if (!options["rows"].is_list()) {
    options.RejectValue("rows", "write it as [{ kind = INSERT, fields = [1, \"a\"] }]");
  }
  const Type row_type = Type::Struct(fields);
  std::vector<FakeSourceSpec::Row> rows;
  for (const Node& item : options["rows"].items()) {
    Options row(reader, item, "a row");
    const auto change =
        row.Choice<ChangeKind>("kind", {{"INSERT", ChangeKind::kInsert},
                                        {"UPDATE_BEFORE", ChangeKind::kUpdateBefore},
                                        {"UPDATE_AFTER", ChangeKind::kUpdateAfter},
                                        {"DELETE", ChangeKind::kDelete}});
    const Node& values = row["fields"];
    if (!values.exists()) reader.AddError(item, "missing-setting", "a row needs 'fields'");
    row.RejectRest();
    if (fields.empty()) continue;
    rows.push_back({.change = change.value_or(ChangeKind::kInsert),
                    .json = FakeValueAsJson(reader, values, row_type, "").value_or("{}"),
                    .location = item.location});
  }
  return rows;
}

TableId IdOf(const TableSchema& schema, const SourceContext& context) {
  const std::string& name = schema.table.empty() ? context.plugin_output : schema.table;
  if (name.empty()) return {.database = "default", .schema = "default", .table = "default"};
  return ParseTableId(name, schema.schema_first).value_or(TableId{.table = name});
}

SourceTable ReadTable(Options& options, const SourceContext& context) {
  SettingsReader& reader = options.reader();
  if (!options["schema"].exists()) options.Require("schema");
  const TableSchema schema = ReadTableSchema(reader, options["schema"]).value_or(TableSchema());
  options.Refuse({"vector.dimension", "binary.vector.dimension", "vector.float.min",
                  "vector.float.max", "auto.increment.enabled", "auto.increment.start"});

  FakeSourceSpec spec = ReadSizes(options);
  spec.copies = context.env.parallelism;
  for (const TemplatedType& type : kTemplatedTypes) {
    spec.values.emplace(type.name, ReadValues(options, type));
  }
  for (const TimePart& part : kTimeParts) spec.values.emplace(part.name, ReadValues(options, part));
  spec.constants = ReadConstants(reader, schema);
  spec.rows = ReadRows(options, schema.fields);
  if (options["rows"].exists()) spec.row_count = 0;

  SourceTable table{.id = IdOf(schema, context),
                    .primary_key = schema.primary_key,
                    .unique_key = schema.unique_key};
  table.source.yields_changes = std::ranges::any_of(
      spec.rows, [](const auto& row) { return row.change != ChangeKind::kInsert; });
  // Rows that are only inserted are appended, whatever their key.
  if (table.source.yields_changes) table.source.primary_key = schema.primary_key;
  table.source.fields = schema.fields;
  table.source.connector = std::move(spec);
  return table;
}

}  // namespace

std::vector<SourceTable> ReadFakeSource(Options& options, const SourceContext& context) {
  const Node& list = options["tables_configs"];
  if (!list.exists()) return {ReadTable(options, context)};

  if (list.items().empty()) options.RejectValue("tables_configs", "list a table or more");
  options.WarnNoEffect({"schema", "rows", "row.num", "split.num", "split.read-interval",
                        "string.length", "bytes.length", "array.size", "map.size"},
                       "beside 'tables_configs', whose tables inherit nothing");
  std::vector<SourceTable> tables;
  for (const Node& item : list.items()) {
    Options block(options.reader(), item, "a table of FakeSource");
    SourceTable table = ReadTable(block, context);
    block.RejectRest();
    table.source.location = item.location;
    if (!std::ranges::contains(tables, table.id, &SourceTable::id)) {
      tables.push_back(std::move(table));
    } else if (!table.source.fields.empty()) {
      options.reader().AddError(item, "conflicting-settings",
                                "there is already a table " + Quoted(ToString(table.id)),
                                "give each its own schema.table");
    }
  }
  return tables;
}

}  // namespace weir::seatunnel
