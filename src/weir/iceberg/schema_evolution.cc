#include "weir/iceberg/schema_evolution.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "weir/base/text.h"
#include "weir/iceberg/fit.h"
#include "weir/iceberg/schema.h"
#include "weir/plan/stored_types.h"
#include "weir/plan/type_rules.h"

namespace weir::iceberg {
namespace {

class SchemaEvolver {
 public:
  SchemaEvolver(int last_id, Findings& findings) : last_id_(last_id), findings_(findings) {}

  void EvolveStruct(const std::string& prefix, const Schema& written, Schema& stored) {
    Schema added;
    for (const Field& field : written) {
      const std::string path = prefix + Printable(field.name);
      if (const std::optional<int> index = FindField(stored, field.name)) {
        EvolveField(path, field, stored[*index]);
        Describe(path, field.description, stored[*index]);
      } else if (CheckAddable(path, field, stored)) {
        added.push_back(AsNewField(field));
        Change(fmt::format("add the optional column '{}' ({})", path,
                           Printable(ToString(added.back().type))));
      }
    }
    for (Field& field : stored) {
      if (!field.required || FindField(written, field.name)) continue;
      field.required = false;
      Change(fmt::format("make '{}{}' optional, since it is not written", prefix,
                         Printable(field.name)));
    }
    std::ranges::move(added, std::back_inserter(stored));
  }

 private:
  void Change(std::string sentence) { findings_.changes.push_back(std::move(sentence)); }
  void Refuse(std::string sentence) { findings_.refusals.push_back(std::move(sentence)); }

  void EvolveField(const std::string& path, const Field& written, Field& stored) {
    EvolveType(path, StoredInIceberg(written.type), stored.type);
    if (stored.required && !written.required) {
      stored.required = false;
      Change(fmt::format("make '{}' optional", path));
    }
  }

  /// An output without a description leaves the one that somebody gave the table.
  void Describe(const std::string& path, const std::string& description, Field& stored) {
    if (description.empty() || description == stored.description) return;
    stored.description = description;
    Change(fmt::format("set the description of '{}'", path));
  }

  void EvolveType(const std::string& path, const Type& wanted, Type& stored) {
    if (wanted.is_nested() && wanted.kind == stored.kind) {
      EvolveNested(path + ".", wanted, stored);
    } else if (Widens(stored, wanted)) {
      Change(fmt::format("widen '{}' from {} to {}", path, TypeName(stored), TypeName(wanted)));
      stored = wanted;
    } else if (wanted != stored && !Widens(wanted, stored)) {
      Refuse(fmt::format("'{}' is {} in the table, which cannot become {}", path,
                         Printable(TypeName(stored)), TypeName(wanted)));
    }
  }

  void EvolveNested(const std::string& prefix, const Type& wanted, Type& stored) {
    if (stored.kind == TypeKind::kStruct) {
      EvolveStruct(prefix, wanted.children, stored.children);
      return;
    }
    if (stored.kind == TypeKind::kMap) {
      for (const std::string& misfit :
           FitFields({wanted.children.front()}, {stored.children.front()}, prefix).misfits) {
        Refuse(misfit + ", and a map's key cannot change");
      }
    }
    EvolveField(prefix + stored.children.back().name, wanted.children.back(),
                stored.children.back());
  }

  bool CheckAddable(const std::string& path, const Field& field, const Schema& siblings) {
    const auto twin = std::ranges::find(siblings, Lowercase(field.name),
                                        [](const Field& other) { return Lowercase(other.name); });
    if (twin != siblings.end()) {
      Refuse(fmt::format("'{}' differs only in case from the table's '{}'", path,
                         Printable(twin->name)));
    } else if (field.required) {
      Refuse(
          fmt::format("'{}' is missing from the table, and a new column must be optional", path));
    }
    return twin == siblings.end() && !field.required;
  }

  Field AsNewField(Field field) {
    field.id = ++last_id_;
    field.type = StoredInIceberg(field.type);
    for (Field& child : field.type.children) child = AsNewField(std::move(child));
    return field;
  }

  int last_id_;
  Findings& findings_;
};

void AddDottedNames(const std::string& prefix, const Schema& fields,
                    std::map<int, std::string>& names) {
  for (const Field& field : fields) {
    names[field.id] = prefix + field.name;
    AddDottedNames(prefix + field.name + ".", field.type.children, names);
  }
}

bool NamesPartitionField(const std::string& name, const TableMetadata& table) {
  return std::ranges::any_of(table.specs, [&](const auto& entry) {
    return std::ranges::contains(entry.second.fields, name, &PartitionField::name);
  });
}

/// Iceberg's Java library cannot load a table with either clash, even with a spec long unused.
void CheckNewNames(const Schema& evolved, const TableMetadata& table, Findings& findings) {
  std::map<std::string, int> uses;
  // By id, so the new fields come last.
  for (const auto& [id, name] : DottedNames(evolved)) {
    const bool is_taken = ++uses[name] > 1;
    if (id <= table.last_column_id || (!is_taken && !NamesPartitionField(name, table))) continue;
    findings.refusals.push_back(fmt::format("the new column '{}' has the name of {} of the table",
                                            Printable(name),
                                            is_taken ? "another field" : "a partition field"));
  }
}

}  // namespace

Schema EvolveSchema(const Schema& written, const TableMetadata& table, Findings& findings) {
  Schema evolved = table.schema;
  SchemaEvolver(table.last_column_id, findings).EvolveStruct("", written, evolved);
  CheckNewNames(evolved, table, findings);
  return evolved;
}

std::map<int, std::string> DottedNames(const Schema& fields) {
  std::map<int, std::string> names;
  AddDottedNames("", fields, names);
  return names;
}

}  // namespace weir::iceberg
