#include "weir/export/odcs/document.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "weir/export/odcs/ids.h"
#include "weir/export/odcs/validate.h"

namespace weir::odcs {
namespace {

using Names = std::vector<std::string>;

Node Scalar(NodeKind kind, std::string text) {
  Node node;
  node.kind = kind;
  node.text = std::move(text);
  return node;
}

/// An object that leaves out what is absent or empty, rather than hold a null.
class Members {
 public:
  explicit Members(const Location& location = {}) : object_(Scalar(NodeKind::kObject, "")) {
    object_.location = location;
  }

  void Add(std::string key, Node value) {
    value.key = std::move(key);
    object_.children.push_back(std::move(value));
  }
  void AddText(std::string key, const std::optional<std::string>& text) {
    if (text) Add(std::move(key), Scalar(NodeKind::kString, *text));
  }
  void AddFlag(std::string key, std::optional<bool> flag) {
    if (flag) Add(std::move(key), Scalar(NodeKind::kBoolean, fmt::to_string(*flag)));
  }
  void AddList(std::string key, std::vector<Node> items) {
    if (items.empty()) return;
    Add(std::move(key), Scalar(NodeKind::kList, ""));
    object_.children.back().children = std::move(items);
  }
  void AddTexts(std::string key, const Names& texts) {
    std::vector<Node> items;
    for (const std::string& text : texts) items.push_back(Scalar(NodeKind::kString, text));
    AddList(std::move(key), std::move(items));
  }

  Node Take() { return std::move(object_); }

 private:
  Node object_;
};

/// Nothing falls back to `string`, and a nested type needs its parts.
std::optional<std::string> LogicalType(const CatalogColumn& column) {
  using enum TypeKind;
  const Type type = Type::Of(column.kind.value_or(kUnsupported));
  if (type.is_numeric()) return type.is_integer() ? "integer" : "number";
  if (!column.parts.empty()) return type.kind == kList ? "array" : "object";
  switch (type.kind) {
    case kString:
    case kUuid: return "string";
    case kBoolean: return "boolean";
    case kDate: return "date";
    case kTime: return "time";
    case kTimestamp: return "timestamp";
    default: return std::nullopt;
  }
}

void AddLineage(Members& property, const std::vector<ColumnOrigin>& origins) {
  const auto distinct = [&](std::string ColumnOrigin::* member) {
    Names texts;
    for (const ColumnOrigin& origin : origins) {
      const std::string& text = origin.*member;
      if (!text.empty() && !std::ranges::contains(texts, text)) texts.push_back(text);
    }
    return texts;
  };
  property.AddTexts("transformSourceObjects", distinct(&ColumnOrigin::source));
  for (const auto& [key, texts] : {std::pair("transformLogic", distinct(&ColumnOrigin::path)),
                                   {"transformDescription", distinct(&ColumnOrigin::remark)}}) {
    if (!texts.empty()) property.AddText(key, fmt::to_string(fmt::join(texts, "; ")));
  }
}

/// `path` is that of the id of what holds the column. The element of an array has no name.
Node PropertyOf(const CatalogColumn& column, Names path, bool is_named, const Names& key = {}) {
  path.push_back(column.name);
  Members property(column.location);
  property.AddText("id", StableId(path));
  if (is_named) property.AddText("name", column.name);
  property.AddText("physicalName", column.physical_name);
  property.AddText("physicalType", column.declared_type);
  property.AddText("logicalType", LogicalType(column));
  property.AddText("businessName", column.business_name);
  property.AddText("description", column.description);
  property.AddTexts("tags", column.tags);
  property.AddText("classification", column.classification);
  property.AddFlag("required", column.required);
  if (const auto found = std::ranges::find(key, column.name); found != key.end()) {
    property.AddFlag("primaryKey", true);
    property.Add("primaryKeyPosition",
                 Scalar(NodeKind::kNumber, fmt::to_string(found - key.begin() + 1)));
  }
  AddLineage(property, column.origins);

  const bool is_array = column.kind == TypeKind::kList;
  std::vector<Node> parts;
  for (const CatalogColumn& part : column.parts) parts.push_back(PropertyOf(part, path, !is_array));
  if (is_array && !parts.empty()) {
    property.Add("items", std::move(parts.front()));
  } else {
    property.AddList("properties", std::move(parts));
  }
  return property.Take();
}

std::string KindName(const CatalogEntry& entry) {
  return entry.kind == DatasetKind::kSource ? "source" : "model";
}

std::vector<Node> CustomProperties(const CatalogEntry& entry) {
  Members role;
  role.AddText("property", "streamtResourceType");
  role.AddText("value", KindName(entry));
  if (!entry.contract_enforced) return {role.Take()};
  Members enforced;
  enforced.AddText("property", "streamtContractEnforced");
  enforced.AddFlag("value", entry.contract_enforced);
  return {role.Take(), enforced.Take()};
}

Status CheckPrimaryKey(const CatalogEntry& entry) {
  for (const std::string& name : entry.primary_key) {
    const bool is_column = std::ranges::contains(entry.columns, name, &CatalogColumn::name);
    if (is_column && std::ranges::count(entry.primary_key, name) == 1) continue;
    return Invalid(entry.location,
                   fmt::format("the primary key of {} {} names {}{}", KindName(entry),
                               Quoted(entry.name), Quoted(name),
                               is_column ? " twice" : ", which is not among its exported columns"));
  }
  return {};
}

Node ObjectOf(const CatalogEntry& entry, const std::string& contract_id) {
  const Names path = {contract_id, KindName(entry), entry.name};
  Members object(entry.location);
  object.AddText("id", StableId(path));
  object.AddText("name", entry.name);
  object.AddText("logicalType", "object");
  object.AddText("physicalName", entry.physical_name);
  object.AddText("physicalType", entry.physical_type);
  object.AddText("businessName", entry.business_name);
  object.AddText("description", entry.description);
  object.AddText("dataGranularityDescription", entry.granularity);
  object.AddTexts("tags", entry.tags);
  std::vector<Node> properties;
  for (const CatalogColumn& column : entry.columns) {
    properties.push_back(PropertyOf(column, path, /*is_named=*/true, entry.primary_key));
  }
  object.AddList("properties", std::move(properties));
  object.AddList("customProperties", CustomProperties(entry));
  return object.Take();
}

Diagnostic IncompleteWarning(const CatalogEntry& entry) {
  Diagnostic warning;
  warning.code = "W109_ODCS_SCHEMA_INCOMPLETE";
  warning.message = fmt::format("{} {} declares no columns, so its object has no properties",
                                KindName(entry), Quoted(entry.name));
  warning.location.file = fmt::format("{}.{}", KindName(entry), entry.name);
  warning.severity = Severity::kWarning;
  return warning;
}

}  // namespace

Result<Export> BuildDocument(const Catalog& catalog, const Identity& identity) {
  std::vector<const CatalogEntry*> entries;
  for (const CatalogEntry& entry : catalog.entries) entries.push_back(&entry);
  std::ranges::stable_sort(
      entries, {}, [](const CatalogEntry* entry) { return std::tie(entry->kind, entry->name); });

  Export result;
  std::vector<Node> objects;
  for (const CatalogEntry* entry : entries) {
    WEIR_TRY(CheckPrimaryKey(*entry));
    objects.push_back(ObjectOf(*entry, identity.id));
    if (entry->columns.empty()) result.warnings.push_back(IncompleteWarning(*entry));
  }
  Members root;
  root.AddText("apiVersion", fmt::format("v{}", kStandardVersion));
  root.AddText("kind", "DataContract");
  root.AddText("id", identity.id);
  root.AddText("name", catalog.name);
  root.AddText("version", identity.version);
  root.AddText("status", identity.status);
  root.AddList("schema", std::move(objects));
  result.document = root.Take();
  WEIR_TRY(Validate(result.document));
  return result;
}

}  // namespace weir::odcs
