#include "weir/iceberg/schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "weir/base/exact_json.h"
#include "weir/base/text.h"
#include "weir/iceberg/errors.h"
#include "weir/iceberg/json.h"
#include "weir/plan/stored_types.h"

namespace weir::iceberg {
namespace {

/// Far beyond any real table; it only bounds the recursion.
constexpr int kMaxTableDepth = 200;

/// Siblings before their children, as Iceberg's own libraries number them.
void AssignIdsAfter(std::vector<Field>& fields, int& last_id) {
  for (Field& field : fields) field.id = ++last_id;
  for (Field& field : fields) AssignIdsAfter(field.type.children, last_id);
}

Json TypeToJson(const Field& parent, int last_stored_id) {
  const Type& type = parent.type;
  if (type.kind == TypeKind::kBinary && parent.id <= last_stored_id) return TypeName(type);
  if (!type.is_nested()) return TypeName(StoredInIceberg(type));
  Json json = {{"type", TypeName(type)}};
  if (type.kind == TypeKind::kStruct) json["fields"] = Json::array();
  for (const Field& child : type.children) {
    if (type.kind == TypeKind::kStruct) {
      Json field = {{"id", child.id},
                    {"name", child.name},
                    {"required", child.required},
                    {"type", TypeToJson(child, last_stored_id)}};
      if (!child.description.empty()) field["doc"] = child.description;
      json["fields"].push_back(std::move(field));
    } else {
      json[child.name] = TypeToJson(child, last_stored_id);
      json[child.name + "-id"] = child.id;
      if (child.name != "key") json[child.name + "-required"] = child.required;
    }
  }
  return json;
}

/// The numbers in "decimal(18, 2)" or "fixed[16]", if `name` starts with `opening`.
std::vector<int> Parameters(std::string_view name, std::string_view opening) {
  if (!name.starts_with(opening)) return {};
  name.remove_prefix(opening.size());
  std::vector<int> numbers;
  for (const std::string_view part : Split(name.substr(0, name.size() - 1), ',')) {
    const std::optional<std::int64_t> number = ParseInt64(Trim(part));
    if (!number || *number < 0 || !std::in_range<int>(*number)) return {};
    numbers.push_back(static_cast<int>(*number));
  }
  return numbers;
}

Type ScalarFromName(const std::string& name) {
  using enum TypeKind;
  for (const Type& type :
       {Type::Of(kBoolean), Type::Of(kInt32), Type::Of(kInt64), Type::Of(kFloat), Type::Of(kDouble),
        Type::Of(kString), Type::Of(kBinary), Type::Of(kUuid), Type::Of(kDate),
        Type::Time(kMicrosecondDigits), Type::Timestamp(kMicrosecondDigits, false),
        Type::Timestamp(kMicrosecondDigits, true)}) {
    if (TypeName(type) == name) return type;
  }
  if (const auto digits = Parameters(name, "decimal(");
      digits.size() == 2 && digits[0] >= 1 && digits[0] <= kMaxDecimalPrecision) {
    return Type::Decimal(digits[0], digits[1]);
  }
  if (const auto length = Parameters(name, "fixed["); length.size() == 1 && length[0] > 0) {
    return {.kind = kBinary, .max_length = length[0]};
  }
  return {.kind = kUnsupported, .name = name};
}

Result<Type> TypeFromJson(const Json& json, int depth);

/// A list's element, or a map's key or value.
Result<Field> PartFromJson(const Json& json, const std::string& part, int depth) {
  Field field{.required = part == "key" || json.at(part + "-required").get<bool>(),
              .id = json.at(part + "-id").get<Exact<int>>()};
  WEIR_ASSIGN(field.type, TypeFromJson(json.at(part), depth + 1));
  return field;
}

Result<Type> StructFromJson(const Json& json, int depth) {
  std::vector<Field> fields;
  for (const Json& member : json.at("fields")) {
    Field field{.name = member.at("name").get<std::string>(),
                .required = member.at("required").get<bool>(),
                .description = MemberOr<std::string>(member, "doc"),
                .id = member.at("id").get<Exact<int>>()};
    WEIR_ASSIGN(field.type, TypeFromJson(member.at("type"), depth + 1));
    fields.push_back(std::move(field));
  }
  return Type::Struct(std::move(fields));
}

Result<Type> TypeFromJson(const Json& json, int depth) {
  if (depth > kMaxTableDepth) return NotSupported("the table's schema is nested too deeply");
  if (json.is_string()) return ScalarFromName(json.get<std::string>());
  if (json.at("type") == "list") return PartFromJson(json, "element", depth).transform(Type::List);
  if (json.at("type") != "map") return StructFromJson(json, depth);
  WEIR_ASSIGN(Field key, PartFromJson(json, "key", depth));
  WEIR_ASSIGN(Field value, PartFromJson(json, "value", depth));
  return Type::Map(std::move(key), std::move(value));
}

}  // namespace

std::string TypeName(const Type& type) {
  switch (type.kind) {
    case TypeKind::kDecimal: return fmt::format("decimal({}, {})", type.precision, type.scale);
    case TypeKind::kBinary:
      return type.max_length == 0 ? "binary" : fmt::format("fixed[{}]", type.max_length);
    case TypeKind::kStruct: return "struct";
    case TypeKind::kList: return "list";
    case TypeKind::kMap: return "map";
    default: return ToString(type);
  }
}

int AssignFieldIds(Schema& fields) {
  int last_id = 0;
  AssignIdsAfter(fields, last_id);
  return last_id;
}

Json SchemaToJson(const Schema& fields, int schema_id, int last_stored_id) {
  const Field row{.type = Type::Struct(fields)};
  Json json = TypeToJson(row, last_stored_id);
  json["schema-id"] = schema_id;
  return json;
}

std::vector<const Field*> PathToField(const Schema& fields, int id) {
  for (const Field& field : fields) {
    if (field.id == id) return {&field};
    if (field.type.kind != TypeKind::kStruct) continue;
    std::vector<const Field*> path = PathToField(field.type.children, id);
    if (path.empty()) continue;
    path.insert(path.begin(), &field);
    return path;
  }
  return {};
}

Result<Schema> SchemaFromJson(const Json& json) {
  WEIR_ASSIGN(Type root, StructFromJson(json, 0));
  return std::move(root.children);
}

}  // namespace weir::iceberg
