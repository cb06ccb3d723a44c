#include "weir/dialect/fluid/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "weir/base/text.h"
#include "weir/dialect/fluid/types.h"
#include "weir/model/identifier.h"

namespace weir::fluid {
namespace {

/// The members that hold a nested type's parts, and the type that each belongs to.
struct Part {
  std::string_view key;
  TypeKind kind;
  std::string_view owner;
};
constexpr std::array kParts = {
    Part{"fields", TypeKind::kStruct, "a struct"}, Part{"element", TypeKind::kList, "an array"},
    Part{"key", TypeKind::kMap, "a map"}, Part{"value", TypeKind::kMap, "a map"}};

std::optional<Type> ReadTypeName(SettingsReader& reader, const Node& name, bool has_fields) {
  if (!name.is_string() || reader.IsBlamed(name)) return std::nullopt;
  Result<ParsedType> parsed = ParseType(name.text, has_fields);
  if (!parsed) {
    reader.AddError(name, parsed.error().code, parsed.error().message, parsed.error().hint);
    return std::nullopt;
  }
  if (parsed->is_guess) {
    reader.AddWarning(name, "assumed-precision",
                      fmt::format("{} is read as {}", Quoted(name.text), ToString(parsed->type)),
                      "state the precision and scale, as in decimal(18,2)");
  }
  if (parsed->type.kind == TypeKind::kUnsupported) {
    reader.AddFault(reader.needs().source, name, "not-supported",
                    fmt::format("the type {} is not supported in a run", Quoted(name.text)),
                    "declare the column as string, json or decimal(p,s)");
  }
  return std::move(parsed->type);
}

/// Whether `column` has the parts of its kind, and no others.
bool CheckParts(SettingsReader& reader, const Node& column, TypeKind kind) {
  bool sound = true;
  for (const auto& [key, part_of, owner] : kParts) {
    if (column[key].exists() == (kind == part_of)) continue;
    sound = false;
    if (column[key].exists()) {
      reader.AddError(column[key], "bad-column",
                      fmt::format("'{}' belongs to {}, but the type is {}", key, owner,
                                  Quoted(column["type"].text)));
    } else if (reader.IsIntact(column, {key})) {
      reader.Blame(column["type"], {.code = "bad-column",
                                    .message = fmt::format("{} needs '{}'", owner, key),
                                    .location = column["type"].location});
    }
  }
  return sound;
}

bool CheckMapKey(SettingsReader& reader, const Node& node, const Field& key) {
  if (key.type.kind == TypeKind::kString && key.required) return true;
  if (reader.IsBlamed(node["type"])) return false;
  reader.AddError(node, "bad-column", "the key of a map must be a required string",
                  "write key: { type: string, required: true }");
  return false;
}

/// Absent if the column has none.
const Node& FindKeyTag(const Node& column) {
  static const Node absent;
  const std::span<const Node> tags = column["tags"].items();
  const auto tag = std::ranges::find(tags, "primary-key", &Node::text);
  return tag == tags.end() ? absent : *tag;
}

void CheckAnnotations(SettingsReader& reader, const Node& column, int depth) {
  reader.WarnNotEnforced(column, {"validationRules", "quality"});
  if (depth == 0) return;
  reader.AddError(FindKeyTag(column), "bad-key", "the tag 'primary-key' is on a nested field",
                  "a key is made of top-level columns");
}

std::optional<Schema> ReadFields(SettingsReader& reader, const Node& columns, int depth);
std::optional<Field> ReadField(SettingsReader& reader, const Node& column, int depth);

/// Reads every part that is there, also of a column whose own type is wrong.
std::optional<Type> WithParts(SettingsReader& reader, const Node& column, std::optional<Type> type,
                              int depth) {
  std::optional<Schema> fields = ReadFields(reader, column["fields"], depth);
  std::optional<Field> element = ReadField(reader, column["element"], depth);
  std::optional<Field> key = ReadField(reader, column["key"], depth);
  std::optional<Field> value = ReadField(reader, column["value"], depth);
  if (key && !CheckMapKey(reader, column["key"], *key)) key.reset();
  if (type && !CheckParts(reader, column, type->kind)) return std::nullopt;
  if (type && !type->is_nested()) return type;
  if (fields) return Type::Struct(*std::move(fields));
  if (element) return Type::List(*std::move(element));
  if (key && value) return Type::Map(*std::move(key), *std::move(value));
  const auto has = [&](const Part& part) { return column[part.key].exists(); };
  if (type || std::ranges::any_of(kParts, has)) return std::nullopt;
  // Its name has been reported. Without one it fits anything, so the mapping is still checked.
  return Type::Of(TypeKind::kUnsupported);
}

/// A column or a nested type, less its name.
std::optional<Field> ReadField(SettingsReader& reader, const Node& column, int depth) {
  if (!column.is_object()) return std::nullopt;
  if (depth > kMaxNestingDepth) {
    reader.AddError(
        column, "nested-too-deep",
        fmt::format("this is nested deeper than the limit of {} levels", kMaxNestingDepth),
        "declare the inner part as json");
    return std::nullopt;
  }
  CheckAnnotations(reader, column, depth);
  std::optional<Type> type = WithParts(
      reader, column, ReadTypeName(reader, column["type"], column["fields"].exists()), depth + 1);
  if (!type || !reader.IsIntact(column, {"required"})) return std::nullopt;
  return Field{.type = *std::move(type),
               .required = column["required"].is_true(),
               .description = column["description"].text,
               .location = column["name"].exists() ? column["name"].location : column.place()};
}

std::optional<Schema> ReadFields(SettingsReader& reader, const Node& columns, int depth) {
  Schema fields;
  std::map<std::string, std::string> spellings;
  for (const Node& column : columns.items()) {
    const std::optional<std::string> name = ReadName(reader, column["name"]);
    std::optional<Field> field = ReadField(reader, column, depth);
    if (!name) continue;
    if (const auto [first, is_new] = spellings.emplace(Lowercase(*name), *name); !is_new) {
      reader.AddError(column["name"], "bad-column",
                      fmt::format("there is already a column {}", Quoted(first->second)),
                      first->second == *name ? "" : "names must differ in more than their case");
    } else if (field) {
      field->name = *name;
      fields.push_back(*std::move(field));
    }
  }
  if (fields.empty() || fields.size() != columns.items().size()) return std::nullopt;
  return fields;
}

}  // namespace

std::optional<Schema> ReadColumns(SettingsReader& reader, const Node& columns) {
  return ReadFields(reader, columns, 0);
}

std::vector<std::string> ReadPrimaryKey(const Node& columns) {
  std::vector<std::string> names;
  for (const Node& column : columns.items()) {
    if (FindKeyTag(column).exists()) names.push_back(column["name"].text);
  }
  return names;
}

void RefusePrimaryKey(SettingsReader& reader, const Node& columns, std::string_view where,
                      const std::string& hint) {
  for (const Node& column : columns.items()) {
    reader.Refuse(FindKeyTag(column), fmt::format("the tag 'primary-key' {}", where), hint);
  }
}

std::optional<std::string> ReadName(SettingsReader& reader, const Node& name) {
  if (!name.is_string()) return std::nullopt;
  if (IsIdentifier(name.text)) return name.text;
  reader.AddError(name, "bad-column", Quoted(name.text) + " is not a column name",
                  "use letters, digits and '_', with no digit first; source_names "
                  "gives a column another key in the record");
  return std::nullopt;
}

std::optional<Type> ReadCast(SettingsReader& reader, const Node& cast) {
  std::optional<Type> type = ReadTypeName(reader, cast, false);
  if (!type || !type->is_nested()) return type;
  reader.AddError(cast, "bad-type", "nothing can be cast to " + Quoted(cast.text),
                  "map the fields one by one, and cast those");
  return std::nullopt;
}

}  // namespace weir::fluid
