#include "weir/format/parquet/reader_projection.h"

#include <arrow/type.h>
#include <fmt/format.h>
#include <parquet/arrow/schema.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "weir/base/text.h"
#include "weir/format/parquet/reader_conform.h"
#include "weir/format/rows_decoder.h"

namespace weir {
namespace {

using parquet::arrow::SchemaField;

/// A field that the file has no values for. It is read as nulls.
Field AsAbsent(Field field) {
  field.required = false;
  field.id = -1;
  field.name = field.source_name.value_or(field.name);
  for (Field& child : field.type.children) child = AsAbsent(std::move(child));
  if (field.type.kind == TypeKind::kMap) field.type.children[0].required = true;
  return field;
}

class Projector {
 public:
  explicit Projector(std::string name) : name_(std::move(name)) {}

  Result<Schema> Members(std::span<const SchemaField> stored, const Schema& fields,
                         const std::string& prefix) {
    std::map<std::string_view, const SchemaField*> by_name;
    for (const SchemaField& column : stored) by_name.emplace(column.field->name(), &column);
    Schema found;
    for (const Field& field : fields) {
      const std::string name = field.source_name.value_or(field.name);
      const auto column = by_name.find(name);
      WEIR_ASSIGN(found.emplace_back(), column == by_name.end()
                                            ? AsAbsent(field)
                                            : Column(*column->second, field, prefix + field.name));
      found.back().name = name;
    }
    return found;
  }

  [[nodiscard]] std::vector<int> leaves() const { return {leaves_.begin(), leaves_.end()}; }

 private:
  Result<Field> Column(const SchemaField& stored, const Field& field, const std::string& path) {
    if (field.type.kind == TypeKind::kUnsupported) {
      return Fail(ErrorKind::kInvalid, "input-schema",
                  Printable(fmt::format("field '{}' is {} in {}, which weir cannot read", path,
                                        field.type.name, name_)),
                  "declare the fields, and leave this one out");
    }
    if (stored.field->type()->id() == arrow::Type::NA) {
      AddLeaves(stored, leaves_);
      return AsAbsent(field);
    }
    Field found{.name = field.name, .type = FromStored(*stored.field).type};
    if (field.type.is_nested() && found.type.kind == field.type.kind) {
      WEIR_ASSIGN(found.type.children, Children(stored, field.type, path));
      return found;
    }
    // Any sixteen bytes of fixed length pass for a UUID.
    if (found.type.kind == TypeKind::kUuid && field.type.kind == TypeKind::kBinary) {
      found.type.kind = TypeKind::kBinary;
    }
    if (!IsReadableInto(found.type, field)) return Misfit(found.type, field.type, path);
    AddLeaves(stored, leaves_);
    return found;
  }

  Result<Schema> Children(const SchemaField& stored, const Type& type, const std::string& path) {
    if (type.kind == TypeKind::kStruct) {
      const std::size_t before = leaves_.size();
      WEIR_ASSIGN(Schema members, Members(stored.children, type.children, path + "."));
      // Only a leaf tells where the struct itself is null.
      if (leaves_.size() == before) AddLeaves(stored.children.front(), leaves_);
      return members;
    }
    const bool is_map = type.kind == TypeKind::kMap;
    const std::vector<SchemaField>& items = (is_map ? stored.children.front() : stored).children;
    Schema found;
    for (std::size_t i = 0; i < type.children.size(); ++i) {
      const Field& child = type.children[i];
      WEIR_ASSIGN(found.emplace_back(), Column(items[i], child, path + "." + child.name));
    }
    found.front().required = is_map;
    return found;
  }

  [[nodiscard]] std::unexpected<Error> Misfit(const Type& stored, const Type& wanted,
                                              const std::string& path) const {
    return Fail(ErrorKind::kInvalid, "input-schema",
                Printable(fmt::format("field '{}' is {} in {}, which cannot be read as {}", path,
                                      ToString(stored), name_, ToString(wanted))),
                stored.is_numeric() && wanted.kind == TypeKind::kTimestamp
                    ? "give its unit in timestamp_units"
                    : "declare it as the file has it, and cast it in the mapping; or leave it out");
  }

  std::string name_;
  std::set<int> leaves_;
};

}  // namespace

void AddLeaves(const SchemaField& field, std::set<int>& leaves) {
  if (field.is_leaf()) leaves.insert(field.column_index);
  for (const SchemaField& child : field.children) AddLeaves(child, leaves);
}

Result<Projection> Project(const parquet::arrow::SchemaManifest& file, const Schema& fields,
                           const std::string& name) {
  Projector projector(name);
  WEIR_ASSIGN(Schema schema, projector.Members(file.schema_fields, fields, ""));
  return Projection{.schema = std::move(schema), .leaves = projector.leaves()};
}

}  // namespace weir
