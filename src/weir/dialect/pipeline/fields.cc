#include "weir/dialect/pipeline/fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/dialect/pipeline/options.h"

namespace weir::pipeline_file {
namespace {

using enum EpochUnit;

struct Primitive {
  std::string_view name;
  TypeKind kind;
  std::optional<EpochUnit> unit;
};

constexpr std::array kPrimitives = {
    Primitive{"Int8", TypeKind::kInt8},
    Primitive{"Int16", TypeKind::kInt16},
    Primitive{"Int32", TypeKind::kInt32},
    Primitive{"Int64", TypeKind::kInt64},
    Primitive{"UInt32", TypeKind::kUInt32},
    Primitive{"UInt64", TypeKind::kUInt64},
    Primitive{"F32", TypeKind::kFloat},
    Primitive{"F64", TypeKind::kDouble},
    Primitive{"Bool", TypeKind::kBoolean},
    Primitive{"Utf8", TypeKind::kString},
    Primitive{"Bytes", TypeKind::kBinary},
    Primitive{"DateTime", TypeKind::kTimestamp},
    Primitive{"Date32", TypeKind::kDate},
    Primitive{"UnixMillis", TypeKind::kTimestamp, kMillis},
    Primitive{"UnixMicros", TypeKind::kTimestamp, kMicros},
    Primitive{"UnixNanos", TypeKind::kTimestamp, kNanos},
    Primitive{"Json", TypeKind::kJson},
    Primitive{"Uuid", TypeKind::kUuid},
    // What the other spellings call some of those.
    Primitive{"String", TypeKind::kString},
    Primitive{"float32", TypeKind::kFloat},
    Primitive{"float64", TypeKind::kDouble},
    Primitive{"binary", TypeKind::kBinary},
};

const Keys kTypeKeys = {"primitive", "struct", "list", "decimal", "timestamp", "time", "map"};

bool HasTypeKey(const Node& node) {
  return std::ranges::any_of(kTypeKeys, [&](auto key) { return Option(node, key).exists(); });
}

const Node& NameOf(const Node& field) {
  const Node& name = Option(field, "field_name");
  return name.exists() ? name : Option(field, "name");
}

std::optional<EpochUnit> UnitNamed(std::string_view text) {
  const std::string name = Lowercase(text);
  if (name == "second" || name == "seconds") return kSeconds;
  if (name == "millisecond" || name == "millis") return kMillis;
  if (name == "microsecond" || name == "micros") return kMicros;
  if (name == "nanosecond" || name == "nanos") return kNanos;
  return std::nullopt;
}

Field Timestamps(EpochUnit unit, EpochUnit numbers, bool zoned) {
  return {.type = Type::Timestamp(3 * static_cast<int>(unit), zoned), .epoch_unit = numbers};
}

std::optional<Field> Typed(std::optional<Type> type) {
  if (!type) return std::nullopt;
  return Field{.type = *std::move(type)};
}

/// A type is read as a field with no name, since a timestamp brings its `epoch_unit`.
class FieldReader {
 public:
  FieldReader(SettingsReader& reader, std::optional<EpochUnit> epoch_unit)
      : reader_(reader), epoch_unit_(epoch_unit) {}

  std::optional<Schema> ReadFields(const Node& list, int depth) {
    if (list.items().empty()) {
      reader_.AddError(list, "bad-column", "'fields' must be a list of at least one field");
      return std::nullopt;
    }
    Schema fields;
    std::set<std::string> names;
    for (const Node& item : list.items()) {
      std::optional<Field> field = ReadField(item, depth);
      const Node& name = NameOf(item);
      if (name.text.empty()) {
        if (field && reader_.IsIntact(item, {"field_name", "name"})) {
          reader_.AddError(item, "bad-column", "a field needs a name in 'field_name'");
        }
      } else if (!names.insert(name.text).second) {
        reader_.AddError(name, "bad-column", "there is already a field " + Quoted(name.text));
      } else if (field) {
        field->name = name.text;
        fields.push_back(*std::move(field));
      }
    }
    if (fields.size() != list.items().size()) return std::nullopt;
    return fields;
  }

 private:
  /// A field of a struct, a list's element, or a map's key or value, less its name.
  std::optional<Field> ReadField(const Node& node, int depth) {
    if (!node.exists()) return std::nullopt;
    if (!node.is_object()) {
      reader_.AddError(node, "bad-column", "a field must be an object, but is " + Describe(node),
                       "write { field_name: id, field_type: { type: { primitive: Int64 } } }");
      return std::nullopt;
    }
    if (depth > kMaxNestingDepth) {
      reader_.AddError(
          node, "nested-too-deep",
          fmt::format("this is nested deeper than the limit of {} levels", kMaxNestingDepth),
          "declare the inner part as Json");
      return std::nullopt;
    }
    std::optional<Field> field;
    if (HasTypeKey(node)) {
      field = ReadType(node, depth);
    } else if (Option(node, "type").exists() || Option(node, "name").exists()) {
      field = ReadFlatField(node, depth);
    } else {
      field = ReadWrappedField(node, depth);
    }
    if (!field) return std::nullopt;
    field->location = NameOf(node).exists() ? NameOf(node).location : node.place();
    field->description = Option(node, "description").text;
    return field;
  }

  /// `{ field_name, field_type: { type: TYPE }, nullable }`
  std::optional<Field> ReadWrappedField(const Node& node, int depth) {
    CheckOptions(reader_, node, {"field_name", "field_type", "nullable", "description"});
    const Node& wrapper = Need(node, "field_type");
    CheckOptions(reader_, wrapper, {"type"});
    std::optional<Field> field = ReadType(Need(wrapper, "type"), depth);
    const Node& nullable = Option(node, "nullable");
    const bool is_nullable = ReadFlag(reader_, nullable) || !nullable.exists();
    if (!field || !reader_.IsIntact(node, {"nullable"})) return std::nullopt;
    field->required = !is_nullable;
    return field;
  }

  /// `{ name, type: NAME, required }`, with the type's parameters beside them.
  std::optional<Field> ReadFlatField(const Node& node, int depth) {
    const Node& type = Need(node, "type");
    const std::string kind = Unspelled(type.text);
    std::optional<Field> field;
    if (kind == "struct") {
      CheckOptions(reader_, node, {"name", "type", "required", "description", "fields"});
      field = ReadStruct(node, depth);
    } else if (kind == "list") {
      CheckOptions(reader_, node, {"name", "type", "required", "description", "items"});
      field = ReadList(Need(node, "items"), depth);
    } else if (kind == "map") {
      CheckOptions(reader_, node, {"name", "type", "required", "description", "key", "value"});
      field = ReadMap(node, depth);
    } else if (kind == "decimal128" || kind == "decimal") {
      CheckOptions(reader_, node,
                   {"name", "type", "required", "description", "precision", "scale"});
      field = ReadDecimal(node);
    } else if (kind == "timestamp") {
      CheckOptions(reader_, node, {"name", "type", "required", "description", "unit", "zone"});
      field = ReadTimestamp(node, kMillis);
    } else if (kind == "time") {
      CheckOptions(reader_, node, {"name", "type", "required", "description", "unit"});
      field = ReadTime(node, kMillis);
    } else {
      field = type.is_object() ? ReadType(type, depth) : ReadPrimitive(type);
      // The keys of a misspelt type would all look wrong.
      if (field) CheckOptions(reader_, node, {"name", "type", "required", "description"});
    }
    const bool required = ReadFlag(reader_, Option(node, "required"));
    if (!field || !reader_.IsIntact(node, {"required"})) return std::nullopt;
    field->required = required;
    return field;
  }

  /// `{ primitive: NAME }`, `{ struct: { fields } }` and so on.
  std::optional<Field> ReadType(const Node& node, int depth) {
    if (node.exists() && !node.is_object()) {
      reader_.AddError(node, "bad-type", "'type' must be an object, but is " + Describe(node),
                       "write type: { primitive: Int64 }");
      return std::nullopt;
    }
    const std::optional<Tagged> type = ReadTagged(reader_, node, {}, kTypeKeys);
    if (!type) return std::nullopt;
    const Node& body = *type->options;
    if (type->kind == "primitive") return ReadPrimitive(body);
    if (type->kind == "list") return ReadList(body, depth);
    if (type->kind == "struct") {
      CheckOptions(reader_, body, {"fields", "name"});
      return ReadStruct(body, depth);
    }
    if (type->kind == "map") {
      CheckOptions(reader_, body, {"key", "value"});
      return ReadMap(body, depth);
    }
    if (type->kind == "decimal") {
      CheckOptions(reader_, body, {"precision", "scale"});
      return ReadDecimal(body);
    }
    if (type->kind == "time") {
      CheckOptions(reader_, body, {"unit"});
      return ReadTime(body, kMicros);
    }
    CheckOptions(reader_, body, {"unit", "zone"});
    return ReadTimestamp(body, kMicros);
  }

  std::optional<Field> ReadPrimitive(const Node& node) {
    const std::optional<std::string> name = reader_.Value(node, true);
    if (!name) return std::nullopt;
    std::vector<std::string> names;
    for (const auto& [spelling, kind, unit] : kPrimitives) {
      names.emplace_back(spelling);
      if (Unspelled(spelling) != Unspelled(*name)) continue;
      if (kind != TypeKind::kTimestamp) return Typed(Type::Of(kind));
      return Timestamps(unit.value_or(kMicros), unit.value_or(epoch_unit_.value_or(kMicros)),
                        /*zoned=*/false);
    }
    reader_.AddError(node, "bad-type", Quoted(*name) + " is not a primitive type",
                     SuggestChoice(*name, names));
    return std::nullopt;
  }

  std::optional<Field> ReadStruct(const Node& node, int depth) {
    return Typed(ReadFields(Need(node, "fields"), depth + 1).transform(Type::Struct));
  }

  std::optional<Field> ReadList(const Node& element, int depth) {
    return Typed(ReadField(element, depth + 1).transform(Type::List));
  }

  std::optional<Field> ReadMap(const Node& node, int depth) {
    const Node& key_node = Need(node, "key");
    std::optional<Field> key = ReadField(key_node, depth + 1);
    std::optional<Field> value = ReadField(Need(node, "value"), depth + 1);
    if (key && key->type.kind != TypeKind::kString) {
      reader_.AddError(key_node, "bad-column", "the key of a map must be Utf8");
      return std::nullopt;
    }
    if (!key || !value) return std::nullopt;
    key->required = true;
    return Typed(Type::Map(*std::move(key), *std::move(value)));
  }

  std::optional<Field> ReadDecimal(const Node& node) {
    const auto precision = reader_.Integer(Need(node, "precision"), true, 1, kMaxDecimalPrecision);
    const auto scale =
        reader_.Integer(Need(node, "scale"), true, 0, precision.value_or(kMaxDecimalPrecision));
    if (!precision || !scale) return std::nullopt;
    return Typed(Type::Decimal(static_cast<int>(*precision), static_cast<int>(*scale)));
  }

  std::optional<EpochUnit> ReadUnit(const Node& node) {
    return reader_.Parsed(node, true, UnitNamed,
                          "write second, millisecond, microsecond or nanosecond");
  }

  std::optional<Field> ReadTime(const Node& node, EpochUnit default_unit) {
    const Node& unit_node = Option(node, "unit");
    const EpochUnit unit = ReadUnit(unit_node).value_or(default_unit);
    if (reader_.IsBlamed(unit_node)) return std::nullopt;
    return Typed(Type::Time(3 * static_cast<int>(unit)));
  }

  std::optional<Field> ReadTimestamp(const Node& node, EpochUnit default_unit) {
    const Node& unit_node = Option(node, "unit");
    const Node& zone_node = Option(node, "zone");
    const EpochUnit unit = ReadUnit(unit_node).value_or(default_unit);
    const auto is_zoned = [](std::string_view text) -> std::optional<bool> {
      const std::string zone = Lowercase(text);
      if (zone == "utc" || zone == "+00:00" || zone == "true") return true;
      return zone == "false" ? std::optional(false) : std::nullopt;
    };
    const std::optional<bool> zoned = reader_.Parsed(
        zone_node, true, is_zoned, "write UTC for an instant, or leave it out for a clock's time");
    if (reader_.IsBlamed(unit_node) || reader_.IsBlamed(zone_node)) return std::nullopt;
    return Timestamps(unit, epoch_unit_.value_or(unit), zoned.value_or(false));
  }

  /// The option `key`, whose absence is reported.
  const Node& Need(const Node& object, std::string_view key) {
    const Node& member = Option(object, key);
    if (!member.exists() && (object.kind == NodeKind::kNull || reader_.IsIntact(object, {key}))) {
      reader_.AddError(object, "bad-column",
                       fmt::format("{} needs '{}'",
                                   object.key.empty() ? "this field" : Quoted(object.key), key));
    }
    return member;
  }

  SettingsReader& reader_;
  std::optional<EpochUnit> epoch_unit_;
};

}  // namespace

std::optional<Schema> ReadSchemaFields(SettingsReader& reader, const Node& fields,
                                       std::optional<EpochUnit> epoch_unit) {
  return FieldReader(reader, epoch_unit).ReadFields(fields, 0);
}

}  // namespace weir::pipeline_file
