#include "weir/format/json/connect_schema.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "weir/base/text.h"
#include "weir/format/connect_names.h"
#include "weir/format/json/members.h"

namespace weir::json {
namespace {

// It finds a member in logarithmic time, and Connect minds no order.
using Json = nlohmann::json;

std::string_view TypeName(const Type& type, const Logical& logical, const JsonFormat& format) {
  if (logical.is_count()) return logical.kind == Logical::Kind::kTimestamp ? "int64" : "int32";
  switch (type.kind) {
    case TypeKind::kBoolean: return "boolean";
    case TypeKind::kInt8: return "int8";
    case TypeKind::kInt16: return "int16";
    case TypeKind::kInt32: return "int32";
    case TypeKind::kInt64:
    case TypeKind::kUInt32: return "int64";
    case TypeKind::kFloat: return "float";
    case TypeKind::kDouble: return "double";
    case TypeKind::kUInt64:
    case TypeKind::kBinary: return "bytes";
    // Connect takes a Decimal as a number or as base64, and would take quoted digits for base64.
    case TypeKind::kDecimal:
      return format.decimals == JsonFormat::Decimals::kString ? "string" : "bytes";
    case TypeKind::kStruct: return "struct";
    case TypeKind::kList: return "array";
    case TypeKind::kMap: return "map";
    default: return "string";
  }
}

Json Describe(const Field& field, const JsonFormat& format) {
  const Type& type = field.type;
  const Logical logical = WrittenAs(type, format);
  const std::string_view type_name = TypeName(type, logical, format);
  Json schema = {{"type", type_name}, {"optional", !field.required}};
  if (type_name == "bytes" && type.is_numeric()) {
    const int precision = type.kind == TypeKind::kUInt64 ? kUInt64Digits : type.precision;
    schema["name"] = kConnectDecimal;
    schema["parameters"] = {{"scale", std::to_string(type.scale)},
                            {"connect.decimal.precision", std::to_string(precision)}};
  } else if (logical.kind != Logical::Kind::kNone) {
    schema["name"] = NameOf(logical);
  }
  if (schema.contains("name")) schema["version"] = 1;

  if (type.kind == TypeKind::kList) {
    schema["items"] = Describe(type.children[0], format);
  } else if (type.kind == TypeKind::kMap) {
    schema["keys"] = {{"type", "string"}, {"optional", false}};
    schema["values"] = Describe(type.children[1], format);
  } else if (type.kind == TypeKind::kStruct) {
    Json& fields = schema["fields"] = Json::array();
    for (const Field& child : type.children) {
      fields.emplace_back(Describe(child, format))["field"] = child.name;
    }
  }
  return schema;
}

bool Compile(const Json& schema, int depth, ConnectType& type) {
  // The envelope and the row add two levels, and nothing deeper can reach a column.
  if (!schema.is_object() || depth > kMaxNestingDepth + 2) return true;
  type.logical = LogicalNamed(Text(Member(schema, "name")));
  if (type.logical.kind == Logical::Kind::kDecimal) {
    const Json& written = Member(Member(schema, "parameters"), "scale");
    const auto scale = ParseInt64(written.is_number() ? written.dump() : Text(written));
    if (!scale || !std::in_range<int>(*scale)) return false;
    type.logical.scale = static_cast<int>(*scale);
  }
  for (const char* const inner : {"items", "values"}) {
    if (schema.contains(inner)) return Compile(schema[inner], depth + 1, type.children[""]);
  }
  for (const Json& field : Member(schema, "fields")) {
    if (!Compile(field, depth + 1, type.children[Text(Member(field, "field"))])) return false;
  }
  return true;
}

}  // namespace

std::string ToConnectSchema(const Schema& fields, const JsonFormat& format) {
  return Describe({.type = Type::Struct(fields), .required = true}, format)
      .dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::optional<ConnectType> ParseConnectSchema(std::string_view text) {
  const Json schema = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  ConnectType type;
  if (schema.is_discarded() || !Compile(schema, 0, type)) return std::nullopt;
  return type;
}

}  // namespace weir::json
