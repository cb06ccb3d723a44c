#include "weir/iceberg/layout_change.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "weir/base/exact_json.h"
#include "weir/base/text.h"
#include "weir/iceberg/errors.h"
#include "weir/iceberg/json.h"
#include "weir/iceberg/layout.h"
#include "weir/iceberg/schema.h"
#include "weir/model/partition_term.h"

namespace weir::iceberg {
namespace {

constexpr const char* kIdentifierIds = "identifier-field-ids";

Json SpecToJson(const PartitionSpec& spec, int id) {
  return {{"spec-id", id}, {"fields", SpecFieldsToJson(spec)}};
}

int HighestId(const Schema& fields) {
  int highest = 0;
  for (const Field& field : fields) {
    highest = std::max({highest, field.id, HighestId(field.type.children)});
  }
  return highest;
}

/// Calls `visit` with each field of a struct, at every depth.
void ForEachField(Json& type, const auto& visit) {
  if (!type.is_object()) return;
  for (const char* part : {"element", "key", "value"}) {
    if (type.contains(part)) ForEachField(type[part], visit);
  }
  if (!type.contains("fields")) return;
  for (Json& field : type["fields"]) {
    visit(field);
    ForEachField(field["type"], visit);
  }
}

/// The model has no place for some members of a field, such as its default value.
void KeepUnknownMembers(Json before, Json& after) {
  std::map<Json, const Json*> fields;
  ForEachField(before, [&](Json& field) { fields[field["id"]] = &field; });
  ForEachField(after, [&](Json& field) {
    const auto found = fields.find(field["id"]);
    if (found != fields.end()) field.insert(found->second->begin(), found->second->end());
  });
}

bool IsSameSchema(const Json& left, const Json& right) {
  return left.at("fields") == right.at("fields") &&
         MemberOr<std::set<Exact<int>>>(left, kIdentifierIds) ==
             MemberOr<std::set<Exact<int>>>(right, kIdentifierIds);
}

void PlanSchema(const TableMetadata& table, const SchemaUpdate& update, LayoutChange& change) {
  const auto known = MemberOr<Json::array_t>(*table.document, "schemas");
  Json wanted = SchemaToJson(update.fields, 0, table.last_column_id);
  if (!update.identifier_ids.empty()) wanted[kIdentifierIds] = update.identifier_ids;
  int highest = table.schema_id;
  for (const Json& schema : known) {
    const int id = schema.at("schema-id").get<Exact<int>>();
    if (id == table.schema_id) KeepUnknownMembers(schema, wanted);
    highest = std::max(highest, id);
  }
  const auto same =
      std::ranges::find_if(known, [&](const Json& schema) { return IsSameSchema(schema, wanted); });
  if (same != known.end()) {
    change.schema_id = same->at("schema-id").get<Exact<int>>();
    return;
  }
  change.schema_id = highest + 1;
  change.last_column_id = std::max(table.last_column_id, HighestId(update.fields));
  wanted["schema-id"] = change.schema_id;
  change.added_schema = std::move(wanted);
}

/// As catalogs compare them, which is not by id.
bool IsSameField(const PartitionField& left, const PartitionField& right) {
  return left.source_id == right.source_id && left.transform == right.transform &&
         left.name == right.name;
}

/// Returns its id.
int EnsureSpec(const TableMetadata& table, const PartitionSpec& wanted, LayoutChange& change) {
  for (const auto& [id, spec] : table.specs) {
    if (std::ranges::equal(spec.fields, wanted.fields, IsSameField)) return id;
  }
  const int id = table.specs.rbegin()->first + 1 + static_cast<int>(change.added_specs.size());
  change.added_specs.push_back(SpecToJson(wanted, id));
  for (const PartitionField& field : wanted.fields) {
    change.last_partition_id = std::max(change.last_partition_id, field.id);
  }
  return id;
}

}  // namespace

Status CheckNewTable(const NewTable& table) {
  for (const std::string& name : table.key) {
    const std::optional<int> index = FindField(table.schema, name);
    if (index && table.schema[*index].required) continue;
    return BadSetting(fmt::format("the key '{}' is not a required column", Printable(name)),
                      "make it required, as Iceberg asks of a key");
  }
  for (const PartitionTerm& term : table.partitions) {
    if (FindByDottedName(table.schema, term.column) != nullptr) continue;
    return BadSetting(
        fmt::format("there is no column '{}' to partition by", Printable(term.column)),
        "name an output column");
  }
  return {};
}

FirstLayout PlanFirstLayout(const NewTable& table) {
  Schema schema = table.schema;
  FirstLayout layout{.last_column_id = AssignFieldIds(schema), .last_partition_id = kNoPartitionId};
  // No field has the id 0, so a REST catalog refuses what CheckNewTable() would.
  const auto id_of = [&](const std::string& name) {
    const Field* field = FindByDottedName(schema, name);
    return field == nullptr ? 0 : field->id;
  };
  layout.schema = SchemaToJson(schema, 0);
  for (const std::string& name : table.key) layout.schema[kIdentifierIds].push_back(id_of(name));
  PartitionSpec spec;
  for (const PartitionTerm& term : table.partitions) {
    PartitionField& field = spec.fields.emplace_back();
    field.source_id = id_of(term.column);
    field.id = ++layout.last_partition_id;
    field.name = PartitionName(term);
    field.transform = term.transform;
  }
  layout.spec = SpecToJson(spec, 0);
  return layout;
}

LayoutChange PlanLayoutChange(const TableMetadata& table, const TableUpdate& update) {
  LayoutChange change{.schema_id = table.schema_id,
                      .last_column_id = table.last_column_id,
                      .spec_id = table.spec_id,
                      .last_partition_id = table.last_partition_id};
  if (update.schema) PlanSchema(table, *update.schema, change);
  const bool becomes_unpartitioned = update.spec && update.spec->fields.empty();
  if (update.adds_unpartitioned_spec && !becomes_unpartitioned) EnsureSpec(table, {}, change);
  if (update.spec) change.spec_id = EnsureSpec(table, *update.spec, change);
  return change;
}

}  // namespace weir::iceberg
