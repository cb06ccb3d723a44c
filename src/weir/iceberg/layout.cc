#include "weir/iceberg/layout.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "weir/base/exact_json.h"
#include "weir/iceberg/errors.h"
#include "weir/iceberg/json.h"
#include "weir/iceberg/schema.h"
#include "weir/model/partition_term.h"

namespace weir::iceberg {
namespace {

std::optional<Field> Narrowed(const Schema& fields, int id) {
  std::optional<Field> inner;
  const std::vector<const Field*> path = PathToField(fields, id);
  for (const Field* field : std::views::reverse(path)) {
    Field outer = *field;
    if (inner) outer.type.children = {*std::move(inner)};
    inner = std::move(outer);
  }
  return inner;
}

Result<std::optional<Field>> FindColumn(const Json& document, const Schema& current, int id) {
  std::optional<Field> column = Narrowed(current, id);
  if (column || !document.contains("schemas")) return column;
  for (const Json& json : std::views::reverse(document.at("schemas"))) {
    WEIR_ASSIGN(const Schema older, SchemaFromJson(json));
    column = Narrowed(older, id);
    if (column) break;
  }
  return column;
}

Type ValueType(const PartitionField& field, std::optional<Field> column) {
  using enum TransformKind;
  if (column) {
    const Schema fields = {*std::move(column)};
    const Type& source = PathToField(fields, field.source_id).back()->type;
    if (std::optional<Type> result = TransformResult(field.transform, source)) return *result;
  }
  // Expiry may have removed the last schema that had the column.
  const TransformKind kind = field.transform.kind;
  if (kind == kIdentity || kind == kTruncate || kind == kUnknown) {
    return {.kind = TypeKind::kUnsupported, .name = "unknown"};
  }
  return Type::Of(kind == kDay ? TypeKind::kDate : TypeKind::kInt32);
}

Status ReadSpec(const Json& document, int id, const Json& fields, TableMetadata& table) {
  PartitionSpec spec{.id = id};
  for (const Json& json : fields) {
    // Version 1 may leave the ids to be counted.
    const int counted = kNoPartitionId + 1 + static_cast<int>(spec.fields.size());
    PartitionField field{.source_id = json.at("source-id").get<Exact<int>>(),
                         .id = MemberOr<Exact<int>>(json, "field-id", counted),
                         .name = json.at("name").get<std::string>(),
                         .transform = ParseTransform(json.at("transform").get<std::string>())};
    WEIR_ASSIGN(std::optional<Field> column, FindColumn(document, table.schema, field.source_id));
    field.type = ValueType(field, std::move(column));
    table.last_partition_id = std::max(table.last_partition_id, field.id);
    spec.fields.push_back(std::move(field));
  }
  table.specs[id] = std::move(spec);
  return {};
}

const Json* FindSchema(const Json& document, int id) {
  if (!document.contains("schemas")) return &document.at("schema");
  for (const Json& schema : document.at("schemas")) {
    if (schema.at("schema-id") == id) return &schema;
  }
  return nullptr;
}

}  // namespace

// Version 1 may have only the one schema and spec, in members of their own.
Status ReadLayout(const Json& document, std::string_view what, TableMetadata& table) {
  table.schema_id = MemberOr<Exact<int>>(document, "current-schema-id");
  const Json* schema = FindSchema(document, table.schema_id);
  if (schema == nullptr) return Damaged(what, "its current schema is not among its schemas");
  WEIR_ASSIGN(table.schema, SchemaFromJson(*schema));
  const auto key = MemberOr<std::vector<Exact<int>>>(*schema, "identifier-field-ids");
  table.identifier_ids.assign(key.begin(), key.end());
  table.last_column_id = document.at("last-column-id").get<Exact<int>>();

  table.spec_id = MemberOr<Exact<int>>(document, "default-spec-id");
  table.last_partition_id = MemberOr<Exact<int>>(document, "last-partition-id", kNoPartitionId);
  if (!document.contains("partition-specs")) {
    return ReadSpec(document, table.spec_id, document.at("partition-spec"), table);
  }
  for (const Json& spec : document.at("partition-specs")) {
    WEIR_TRY(ReadSpec(document, spec.at("spec-id").get<Exact<int>>(), spec.at("fields"), table));
  }
  if (!table.specs.contains(table.spec_id)) {
    return Damaged(what, "its default partition spec is not among its specs");
  }
  return {};
}

Result<std::optional<Field>> ColumnWithOnly(const TableMetadata& table, int id) {
  return ReadJson("the table's schemas",
                  [&] { return FindColumn(*table.document, table.schema, id); });
}

Json SpecFieldsToJson(const PartitionSpec& spec) {
  Json fields = Json::array();
  for (const PartitionField& field : spec.fields) {
    fields.push_back({{"source-id", field.source_id},
                      {"field-id", field.id},
                      {"name", field.name},
                      {"transform", ToString(field.transform)}});
  }
  return fields;
}

bool IsUnpartitioned(const PartitionSpec& spec) {
  return std::ranges::all_of(spec.fields, [](const PartitionField& field) {
    return field.transform.kind == TransformKind::kVoid;
  });
}

}  // namespace weir::iceberg
