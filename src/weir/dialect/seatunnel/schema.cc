#include "weir/dialect/seatunnel/schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "weir/dialect/seatunnel/options.h"
#include "weir/dialect/seatunnel/table_id.h"
#include "weir/dialect/seatunnel/type_text.h"

namespace weir::seatunnel {
namespace {

class SchemaReader {
 public:
  SchemaReader(SettingsReader& reader, const Node& schema)
      : reader_(reader), options_(reader, schema, "'schema'") {}

  std::optional<TableSchema> Read() && {
    schema_.table = options_.Text("table").value_or("");
    schema_.schema_first = options_.Flag("schema_first").value_or(false);
    if (!schema_.table.empty() && !ParseTableId(schema_.table)) {
      options_.RejectValue("table", "write table, database.table or database.schema.table");
      is_sound_ = false;
    }
    options_.Text("comment");
    ReadConstraints();
    ReadFields();
    ReadPrimaryKey();
    options_.RejectRest();
    return is_sound_ ? std::optional(std::move(schema_)) : std::nullopt;
  }

 private:
  void Reject(const Node& node, std::string code, std::string message, std::string hint = {}) {
    reader_.AddError(node, std::move(code), std::move(message), std::move(hint));
    is_sound_ = false;
  }

  void ReadFields() {
    const Node& fields = options_["fields"];
    const Node& columns = options_["columns"];
    if (fields.exists() && columns.exists()) {
      Reject(columns, "conflicting-settings", "a schema has 'fields' or 'columns', but not both",
             "remove one of them");
    } else if (fields.exists()) {
      schema_.fields = RowFields(fields, "", 0);
    } else if (!columns.items().empty()) {
      for (const Node& column : columns.items()) ReadColumn(column);
    } else {
      Reject(options_.block(), "missing-setting", "'schema' needs 'fields', or a list of 'columns'",
             "write it as fields { id = int }");
    }
  }

  Schema RowFields(const Node& row, const std::string& prefix, int depth) {
    if (row.members().empty()) {
      Reject(row, "bad-column", Quoted(row.key) + " must be an object with a field or more",
             "write it as { id = int }");
    }
    Schema fields;
    for (const Node& member : row.members()) {
      fields.push_back({.name = member.key,
                        .type = ReadType(member, prefix + member.key, depth),
                        .location = member.key_location});
    }
    return fields;
  }

  Type ReadType(const Node& node, const std::string& path, int depth) {
    if (node.is_object() && depth < kMaxNestingDepth) {
      return Type::Struct(RowFields(node, path + ".", depth + 1));
    }
    if (node.is_object() || node.is_list()) {
      Reject(node, "bad-type",
             node.is_list()
                 ? fmt::format("the type of {} cannot be a list", Quoted(path))
                 : fmt::format("this is nested deeper than the limit of {} levels", depth));
      return {};
    }
    auto parsed = ParseType(node.kind == NodeKind::kNull ? "null" : node.text,
                            {.path = path, .depth = depth, .location = node.location});
    if (!parsed) {
      reader_.Blame(node, std::move(parsed).error());
      is_sound_ = false;
      return {};
    }
    if (parsed->has_keys_as_text) {
      reader_.AddWarning(node, "not-enforced",
                         fmt::format("the keys of the map in {} are kept as text", Quoted(path)));
    }
    schema_.null_fields.insert(schema_.null_fields.end(), parsed->null_fields.begin(),
                               parsed->null_fields.end());
    return std::move(parsed->type);
  }

  void ReadColumn(const Node& node) {
    Options column(reader_, node, "a column");
    Field field{.name = column.Require("name"),
                .required = !column.Flag("nullable").value_or(true),
                .description = column.Text("comment").value_or(""),
                .location = node.location};
    if (const Node& type = column["type"]; type.exists()) {
      field.type = ReadType(type, field.name, 0);
    } else {
      Reject(node, "missing-setting", "a column needs 'type'");
    }
    ReadSize(column, field.type);
    if (const Node& value = column["defaultValue"]; value.exists()) {
      schema_.defaults[field.name] = &value;
    }
    column.RejectRest();
    if (field.name.empty()) {
      is_sound_ = false;
    } else if (FindField(schema_.fields, field.name)) {
      Reject(column["name"], "bad-column", "there is already a column " + Quoted(field.name));
    }
    schema_.fields.push_back(std::move(field));
  }

  static void ReadSize(Options& column, Type& type) {
    if (type.kind == TypeKind::kString || type.kind == TypeKind::kBinary) {
      type.max_length = static_cast<int>(column.Integer("columnLength", 0).value_or(0));
    } else {
      column.WarnNoEffect({"columnLength"}, "but on a string or bytes");
    }
    if (type.kind == TypeKind::kTime || type.kind == TypeKind::kTimestamp) {
      type.precision = static_cast<int>(
          column.Integer("columnScale", 0, kMaxTimePrecision).value_or(type.precision));
    } else {
      column.WarnNoEffect({"columnScale"}, "but on a time or timestamp");
    }
  }

  /// They matter only to the placeholder `${unique_key}`.
  void ReadConstraints() {
    reader_.WarnNotEnforced(options_.block(), {"constraintKeys"});
    for (const Node& constraint : options_["constraintKeys"].items()) {
      if (Lowercase(constraint["constraintType"].text) != "unique_key") continue;
      for (const Node& column : constraint["constraintColumns"].items()) {
        schema_.unique_key.push_back(column["columnName"].text);
      }
    }
  }

  void ReadPrimaryKey() {
    const Node& node = options_["primaryKey"];
    if (!node.exists()) return;
    Options key(reader_, node, "'primaryKey'");
    key.Text("name");
    const std::vector<Written> names = key.List("columnNames");
    key.RejectRest();
    if (names.empty()) Reject(node, "missing-setting", "'primaryKey' needs 'columnNames'");
    for (const Written& name : names) {
      const bool repeats = std::ranges::contains(schema_.primary_key, name.text);
      if (is_sound_ && (repeats || !FindField(schema_.fields, name.text))) {
        Reject(key["columnNames"], "bad-key",
               fmt::format("the primary key has {}{}", Quoted(name.text),
                           repeats ? " twice" : ", which is no field"),
               repeats ? "" : SuggestChoice(name.text, FieldNames(schema_.fields)));
      }
      schema_.primary_key.push_back(name.text);
    }
  }

  SettingsReader& reader_;
  Options options_;
  TableSchema schema_;
  bool is_sound_ = true;
};

}  // namespace

std::optional<TableSchema> ReadTableSchema(SettingsReader& reader, const Node& schema) {
  if (!schema.exists()) return std::nullopt;
  return SchemaReader(reader, schema).Read();
}

}  // namespace weir::seatunnel
