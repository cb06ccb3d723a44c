#include "weir/model/type.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace weir {
namespace {

std::string ChildText(const Field& field) {
  return ToString(field.type) + (field.required ? " not null" : "");
}

std::string StructText(const Type& type) {
  std::string fields;
  for (const Field& field : type.children) {
    fields += fmt::format("{}{}: {}", fields.empty() ? "" : ", ", field.name, ChildText(field));
  }
  return fmt::format("struct<{}>", fields);
}

std::string WithPrecision(std::string_view name, int precision) {
  constexpr int kDefault = 6;
  return precision == kDefault ? std::string(name) : fmt::format("{}({})", name, precision);
}

}  // namespace

Type Type::Of(TypeKind kind) { return {.kind = kind}; }

Type Type::Decimal(int precision, int scale) {
  return {.kind = TypeKind::kDecimal, .precision = precision, .scale = scale};
}

Type Type::Time(int precision) { return {.kind = TypeKind::kTime, .precision = precision}; }

Type Type::Timestamp(int precision, bool zoned) {
  return {.kind = TypeKind::kTimestamp, .precision = precision, .zoned = zoned};
}

Type Type::Struct(std::vector<Field> fields) {
  return {.kind = TypeKind::kStruct, .children = std::move(fields)};
}

Type Type::List(Field element) {
  element.name = "element";
  return {.kind = TypeKind::kList, .children = {std::move(element)}};
}

Type Type::Map(Field key, Field value) {
  key.name = "key";
  value.name = "value";
  return {.kind = TypeKind::kMap, .children = {std::move(key), std::move(value)}};
}

bool Type::is_nested() const {
  return kind == TypeKind::kStruct || kind == TypeKind::kList || kind == TypeKind::kMap;
}

bool Type::is_integer() const { return kind >= TypeKind::kInt8 && kind <= TypeKind::kUInt64; }

bool Type::is_floating() const { return kind == TypeKind::kFloat || kind == TypeKind::kDouble; }

bool Type::is_numeric() const {
  return is_integer() || is_floating() || kind == TypeKind::kDecimal;
}

bool operator==(const Type& left, const Type& right) {
  const auto same_field = [](const Field& a, const Field& b) {
    return a.name == b.name && a.required == b.required && a.type == b.type;
  };
  return left.kind == right.kind && left.precision == right.precision &&
         left.scale == right.scale && left.max_length == right.max_length &&
         left.zoned == right.zoned && left.name == right.name &&
         std::ranges::equal(left.children, right.children, same_field);
}

std::optional<int> FindField(std::span<const Field> fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Field::name);
  if (found == fields.end()) return std::nullopt;
  return static_cast<int>(found - fields.begin());
}

std::vector<std::string> FieldNames(std::span<const Field> fields) {
  std::vector<std::string> names;
  for (const Field& field : fields) names.push_back(field.name);
  return names;
}

void SetLocations(Schema& fields, const Location& location) {
  for (Field& field : fields) {
    field.location = location;
    SetLocations(field.type.children, location);
  }
}

Field AsOutput(Field field) {
  field.source_name.reset();
  field.epoch_unit.reset();
  field.id = -1;
  for (Field& child : field.type.children) child = AsOutput(std::move(child));
  return field;
}

std::string ToString(const Type& type) {
  switch (type.kind) {
    case TypeKind::kBoolean: return "boolean";
    case TypeKind::kInt8: return "tinyint";
    case TypeKind::kInt16: return "smallint";
    case TypeKind::kInt32: return "int";
    case TypeKind::kInt64: return "long";
    case TypeKind::kUInt32: return "uint32";
    case TypeKind::kUInt64: return "uint64";
    case TypeKind::kFloat: return "float";
    case TypeKind::kDouble: return "double";
    case TypeKind::kDecimal: return fmt::format("decimal({},{})", type.precision, type.scale);
    case TypeKind::kString:
      return type.max_length == 0 ? "string" : fmt::format("varchar({})", type.max_length);
    case TypeKind::kBinary:
      return type.max_length == 0 ? "binary" : fmt::format("varbinary({})", type.max_length);
    case TypeKind::kUuid: return "uuid";
    case TypeKind::kJson: return "json";
    case TypeKind::kDate: return "date";
    case TypeKind::kTime: return WithPrecision("time", type.precision);
    case TypeKind::kTimestamp:
      return WithPrecision(type.zoned ? "timestamptz" : "timestamp", type.precision);
    case TypeKind::kStruct: return StructText(type);
    case TypeKind::kList: return fmt::format("array<{}>", ChildText(type.children[0]));
    case TypeKind::kMap:
      return fmt::format("map<{}, {}>", ToString(type.children[0].type),
                         ChildText(type.children[1]));
    case TypeKind::kUnsupported: return type.name;
  }
  std::unreachable();
}

}  // namespace weir
