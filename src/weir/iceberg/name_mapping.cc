#include "weir/iceberg/name_mapping.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "weir/base/exact_json.h"
#include "weir/iceberg/json.h"

namespace weir::iceberg {
namespace {

/// Each field id with each of its names.
using Names = std::set<std::pair<int, std::string>>;

void Collect(const Json& mappings, Names& names) {
  for (const Json& mapping : mappings.get_ref<const Json::array_t&>()) {
    const int id = MemberOr<Exact<int>>(mapping, "field-id", -1);
    for (const Json& name : mapping.at("names")) names.emplace(id, name.get<std::string>());
    Collect(MemberOr(mapping, "fields", Json::array()), names);
  }
}

void RenameFields(Schema& fields, const Schema& stored, const Names& names);

void RenameWithin(Type& type, const Type& stored, const Names& names) {
  if (type.kind != stored.kind) return;
  if (type.kind == TypeKind::kStruct) {
    RenameFields(type.children, stored.children, names);
    return;
  }
  // The parts of a list or a map are known by their places.
  for (std::size_t index = 0; index < type.children.size(); ++index) {
    RenameWithin(type.children[index].type, stored.children[index].type, names);
  }
}

void RenameFields(Schema& fields, const Schema& stored, const Names& names) {
  for (Field& field : fields) {
    const auto found = std::ranges::find_if(stored, [&](const Field& column) {
      return column.id >= 0 ? column.id == field.id : names.contains({field.id, column.name});
    });
    if (found == stored.end()) {
      while (FindField(stored, field.name)) field.name += " (unmapped)";
    } else {
      if (found->id < 0) field.name = found->name;
      RenameWithin(field.type, found->type, names);
    }
  }
}

bool LacksIds(const Schema& stored) {
  return std::ranges::any_of(
      stored, [](const Field& field) { return field.id < 0 || LacksIds(field.type.children); });
}

}  // namespace

Result<Schema> WithStoredNames(const TableMetadata& table, Schema fields, const Schema& stored) {
  const auto mapping = table.properties.find(kNameMapping);
  if (mapping == table.properties.end() || !LacksIds(stored)) return fields;
  Names names;
  WEIR_TRY(ReadJson(fmt::format("the table property '{}'", kNameMapping), [&] {
    Collect(Json::parse(mapping->second), names);
    return Status();
  }));
  RenameFields(fields, stored, names);
  return fields;
}

}  // namespace weir::iceberg
