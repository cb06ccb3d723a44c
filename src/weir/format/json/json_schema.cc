#include "weir/format/json/json_schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/format/connect_names.h"
#include "weir/format/json/logical.h"
#include "weir/format/json/members.h"

namespace weir::json {
namespace {

// The order of the properties is that of the columns.
using Json = nlohmann::ordered_json;

/// How Confluent's converter says what JSON Schema cannot, in `connect.type`.
constexpr auto kConnectTypes = std::to_array<std::pair<std::string_view, TypeKind>>({
    {"int8", TypeKind::kInt8},
    {"int16", TypeKind::kInt16},
    {"int32", TypeKind::kInt32},
    {"int64", TypeKind::kInt64},
    {"float32", TypeKind::kFloat},
    {"float64", TypeKind::kDouble},
    {"bytes", TypeKind::kBinary},
});

Json DescribeDecimal(int precision, int scale, bool quoted) {
  return {{"type", quoted ? "string" : "number"},
          {"title", kConnectDecimal},
          {"connect.type", "bytes"},
          {"connect.parameters",
           {{"scale", std::to_string(scale)},
            {"connect.decimal.precision", std::to_string(precision)}}}};
}

Json DescribeScalar(const Type& type, const JsonFormat& format) {
  if (const Logical logical = WrittenAs(type, format); logical.is_count()) {
    return {{"type", "integer"}, {"title", NameOf(logical)}, {"connect.type", "int64"}};
  }
  switch (type.kind) {
    case TypeKind::kBoolean: return {{"type", "boolean"}};
    case TypeKind::kDecimal:
      return DescribeDecimal(type.precision, type.scale,
                             format.decimals != JsonFormat::Decimals::kNumber);
    case TypeKind::kUInt64: return DescribeDecimal(kUInt64Digits, 0, false);
    case TypeKind::kFloat:
    case TypeKind::kDouble:
      return {{"type", Json::array({"number", "string"})}, {"pattern", "^(NaN|-?Infinity)$"}};
    case TypeKind::kBinary: return {{"type", "string"}, {"contentEncoding", "base64"}};
    case TypeKind::kUuid: return {{"type", "string"}, {"format", "uuid"}};
    case TypeKind::kDate: return {{"type", "string"}, {"format", "date"}};
    default: break;
  }
  // The formats `time` and `date-time` demand an offset.
  if (type.zoned) return {{"type", "string"}, {"format", "date-time"}};
  return {{"type", type.is_integer() ? "integer" : "string"}};
}

Json Describe(const Field& field, const JsonFormat& format);

Json DescribeObject(const Schema& fields, const JsonFormat& format) {
  Json properties = Json::object();
  Json required = Json::array();
  for (const Field& field : fields) {
    properties[field.name] = Describe(field, format);
    if (field.required) required.push_back(field.name);
  }
  // To a registry, a new property is a compatible change only if there could be no others before.
  return {{"type", "object"},
          {"properties", std::move(properties)},
          {"required", std::move(required)},
          {"additionalProperties", false}};
}

Json Describe(const Field& field, const JsonFormat& format) {
  const Type& type = field.type;
  Json schema;
  switch (type.kind) {
    case TypeKind::kJson: return Json::object();
    case TypeKind::kStruct: schema = DescribeObject(type.children, format); break;
    case TypeKind::kList:
      schema = {{"type", "array"}, {"items", Describe(type.children[0], format)}};
      break;
    case TypeKind::kMap:
      schema = {{"type", "object"}, {"additionalProperties", Describe(type.children[1], format)}};
      break;
    default: schema = DescribeScalar(type, format);
  }
  for (const auto& [name, kind] : kConnectTypes) {
    if (kind == type.kind) schema["connect.type"] = name;
  }
  if (field.required) return schema;
  return {{"oneOf", Json::array({Json{{"type", "null"}}, std::move(schema)})}};
}

std::string Generate(const Schema& fields, const JsonFormat& format) {
  Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "Row"}};
  if (!format.unstructured) schema.update(DescribeObject(fields, format));
  return schema.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Whatever has no column type, such as a union or a recursive type, becomes json.
class Inference {
 public:
  explicit Inference(const Json& root) : root_(&root) {}

  Field FieldOf(const Json& schema, int depth) {
    // References may multiply, and a path through them may not end.
    constexpr int kMostVisits = 100'000;
    constexpr std::size_t kLongestPath = 256;
    if (!schema.is_object() || ++visits_ > kMostVisits || open_.size() > kLongestPath ||
        std::ranges::contains(open_, &schema)) {
      return Anything();
    }
    open_.push_back(&schema);
    Field field = Resolve(schema, depth);
    open_.pop_back();
    if (schema.contains("description")) field.description = Text(schema["description"]);
    return field;
  }

 private:
  static Field Anything() { return {.type = Type::Of(TypeKind::kJson)}; }
  static Field Present(Type type) { return {.type = std::move(type), .required = true}; }

  Field Resolve(const Json& schema, int depth) {
    if (schema.contains("$ref")) return FieldOf(Referred(Text(schema["$ref"])), depth);
    if (!schema.contains("type") && !schema.contains("properties")) {
      for (const char* const keyword : {"oneOf", "anyOf", "allOf"}) {
        if (schema.contains(keyword)) return OnlyBranch(schema[keyword], depth);
      }
    }
    std::vector<std::string> types = TypeNames(schema);
    const bool nullable = std::erase(types, "null") > 0;
    if (std::ranges::contains(types, "number")) {
      std::erase(types, "integer");
      if (Text(Member(schema, "connect.type")).starts_with("float")) std::erase(types, "string");
    }
    if (types.size() != 1) return Anything();
    Field field = types[0] == "object" || types[0] == "array" ? Nested(types[0], schema, depth)
                                                              : Scalar(types[0], schema);
    field.required = field.required && !nullable;
    return field;
  }

  [[nodiscard]] const Json& Referred(const std::string& reference) const {
    static const Json kUnknown;
    if (!reference.starts_with('#')) return kUnknown;
    try {
      return root_->at(Json::json_pointer(reference.substr(1)));
    } catch (const Json::exception&) {
      return kUnknown;
    }
  }

  Field OnlyBranch(const Json& branches, int depth) {
    std::vector<const Json*> kept;
    for (const Json& branch : branches) {
      if (Text(Member(branch, "type")) != "null") kept.push_back(&branch);
    }
    if (kept.size() != 1) return Anything();
    Field field = FieldOf(*kept[0], depth);
    field.required = field.required && branches.size() == 1;
    return field;
  }

  static std::vector<std::string> TypeNames(const Json& schema) {
    std::vector<std::string> names;
    for (const Json& name : Member(schema, "type")) names.push_back(Text(name));
    if (!names.empty()) return names;
    if (schema.contains("properties")) return {"object"};
    for (const Json& value : Member(schema, "enum")) {
      const std::string name = value.is_number_integer() ? "integer" : value.type_name();
      if (!std::ranges::contains(names, name)) names.push_back(name);
    }
    return names;
  }

  Field Nested(std::string_view type, const Json& schema, int depth) {
    if (depth >= kMaxNestingDepth) return Anything();
    if (type == "array") {
      const Json& items = Member(schema, "items");
      if (items.is_array() || schema.contains("prefixItems")) return Anything();
      return Present(Type::List(FieldOf(items, depth + 1)));
    }
    const Json& properties = Member(schema, "properties");
    if (!properties.is_object() || properties.empty()) {
      const Json& values = Member(schema, "additionalProperties");
      if (!values.is_object()) return Anything();
      return Present(Type::Map(Present(Type::Of(TypeKind::kString)), FieldOf(values, depth + 1)));
    }
    Schema fields;
    for (const auto& property : properties.items()) {
      Field& field = fields.emplace_back(FieldOf(property.value(), depth + 1));
      field.name = property.key();
      field.required =
          field.required && std::ranges::any_of(Member(schema, "required"), [&](const Json& name) {
            return Text(name) == field.name;
          });
    }
    return Present(Type::Struct(std::move(fields)));
  }

  static Field Scalar(std::string_view type, const Json& schema) {
    if (std::optional<Field> field = Titled(schema)) return *std::move(field);
    for (const auto& [name, kind] : kConnectTypes) {
      if (name == Text(Member(schema, "connect.type")) &&
          (kind != TypeKind::kBinary || type == "string")) {
        return Present(Type::Of(kind));
      }
    }
    if (type == "boolean") return Present(Type::Of(TypeKind::kBoolean));
    if (type == "integer") return Present(Type::Of(TypeKind::kInt64));
    if (type == "number") return Present(Type::Of(TypeKind::kDouble));
    if (type != "string") return Anything();
    const std::string format = Text(Member(schema, "format"));
    if (format == "date-time") return Present(Type::Timestamp(6, true));
    if (format == "time") return Present(Type::Time(6));
    if (format == "date") return Present(Type::Of(TypeKind::kDate));
    if (format == "uuid") return Present(Type::Of(TypeKind::kUuid));
    const bool binary = Text(Member(schema, "contentEncoding")) == "base64";
    return Present(Type::Of(binary ? TypeKind::kBinary : TypeKind::kString));
  }

  /// Confluent's converter gives a logical type's name as the title.
  static std::optional<Field> Titled(const Json& schema) {
    const std::string title = Text(Member(schema, "title"));
    if (title == "io.debezium.time.Date") return Present(Type::Of(TypeKind::kDate));
    if (title == "io.debezium.time.ZonedTimestamp") return Present(Type::Timestamp(6, true));
    const Logical logical = LogicalNamed(title);
    if (logical.kind == Logical::Kind::kTimestamp || logical.kind == Logical::Kind::kTime) {
      const int digits = 3 * static_cast<int>(logical.unit);
      const bool is_time = logical.kind == Logical::Kind::kTime;
      Field field = Present(is_time ? Type::Time(digits) : Type::Timestamp(digits, false));
      field.epoch_unit = logical.unit;
      return field;
    }
    if (logical.kind != Logical::Kind::kDecimal) return std::nullopt;
    const Json& parameters = Member(schema, "connect.parameters");
    const std::int64_t scale = ParseInt64(Text(Member(parameters, "scale"))).value_or(-1);
    const std::int64_t precision =
        std::min<std::int64_t>(ParseInt64(Text(Member(parameters, "connect.decimal.precision")))
                                   .value_or(kMaxDecimalPrecision),
                               kMaxDecimalPrecision);
    if (scale < 0 || scale > precision || precision == 0) return Anything();
    return Present(Type::Decimal(static_cast<int>(precision), static_cast<int>(scale)));
  }

  const Json* root_;
  std::vector<const Json*> open_;
  int visits_ = 0;
};

/// `name` is what a message calls the schema.
Result<Json> Parse(const registry::StoredSchema* stored, const std::string& name) {
  if (stored == nullptr) {
    return Fail(ErrorKind::kInvalid, "json-schema", fmt::format("the registry has no {}", name),
                "check the name or id, and the registry's url");
  }
  Json schema = Json::parse(stored->text, nullptr, /*allow_exceptions=*/false);
  if (stored->kind != registry::SchemaKind::kJson || schema.is_discarded()) {
    return Fail(ErrorKind::kInvalid, "json-schema",
                fmt::format("the registry's {} is not a JSON Schema", name),
                "declare the format that the schema is of");
  }
  return schema;
}

/// Compares the names of the top-level fields, and leaves their values to the readers.
Status CheckNames(const Schema& fields, const Json& schema, const std::string& name) {
  const auto misfit = [&](std::string_view verb, std::string_view field) {
    return Fail(ErrorKind::kInvalid, "json-schema",
                fmt::format("the output does not fit {}, which {} the property '{}'", name, verb,
                            Printable(field)),
                "change the output's fields, or leave out schemaId to register a schema");
  };
  for (const Json& required : Member(schema, "required")) {
    if (!FindField(fields, Text(required))) return misfit("requires", Text(required));
  }
  const Json& others = Member(schema, "additionalProperties");
  if (!others.is_boolean() || others.get<bool>() || schema.contains("patternProperties")) return {};
  for (const Field& field : fields) {
    if (!Member(schema, "properties").contains(field.name)) return misfit("forbids", field.name);
  }
  return {};
}

}  // namespace

Result<std::int32_t> SchemaIdFor(const Schema& fields, const JsonFormat& format,
                                 const ConfluentFraming& framing, const FormatContext& context) {
  if (!framing.schema_id) {
    if (!context.registry) {
      return Fail(ErrorKind::kInvalid, "json-schema",
                  "confluentSchemaRegistry needs a registry to register the output's schema in",
                  "give the sink a `registry`, or the format a schemaId");
    }
    return context.registry->Register(
        context.subject, {.kind = registry::SchemaKind::kJson, .text = Generate(fields, format)});
  }
  if (context.registry) {
    const std::string name = fmt::format("schema {}", *framing.schema_id);
    WEIR_ASSIGN(const auto stored, context.registry->Find(*framing.schema_id));
    WEIR_ASSIGN(const Json schema, Parse(stored.get(), name));
    if (!format.unstructured) WEIR_TRY(CheckNames(fields, schema, name));
  }
  return *framing.schema_id;
}

Result<Schema> InferFields(const JsonFormat& format, const FormatContext& context) {
  if (format.unstructured) {
    return Schema{{.name = "value", .type = Type::Of(TypeKind::kJson), .required = true}};
  }
  if (!context.registry) {
    return Fail(ErrorKind::kInvalid, "json-schema",
                "the fields of JSON cannot be inferred without a registry, since its records "
                "carry no schema",
                "list the `fields`, name a `registry` that has the topic's JSON Schema, or take "
                "each record whole with `unstructured: true`");
  }
  const std::string name = fmt::format("subject '{}'", Printable(context.subject));
  WEIR_ASSIGN(const auto stored, context.registry->FindLatest(context.subject));
  WEIR_ASSIGN(const Json schema, Parse(stored.get(), name));
  Field row = Inference(schema).FieldOf(schema, -1);
  if (row.type.kind != TypeKind::kStruct) {
    return Fail(ErrorKind::kInvalid, "json-schema",
                fmt::format("the schema of {} is not of an object with properties", name),
                "list the `fields`, or take each record whole with `unstructured: true`");
  }
  return std::move(row.type.children);
}

}  // namespace weir::json
