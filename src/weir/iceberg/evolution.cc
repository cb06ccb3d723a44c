#include "weir/iceberg/evolution.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "weir/base/text.h"
#include "weir/iceberg/fit.h"
#include "weir/iceberg/schema_evolution.h"
#include "weir/iceberg/spec_evolution.h"

namespace weir::iceberg {
namespace {

using Names = std::vector<std::string>;

std::string PartitionsText(const PartitionSpec& spec, const Schema& schema) {
  return spec.fields.empty() ? "none" : Listed(DescribeSpec(spec, schema));
}

bool HasRows(const TableMetadata& table) {
  if (table.current() == nullptr) return false;
  const Properties& summary = table.current()->summary;
  return !summary.contains("total-data-files") || summary.at("total-data-files") != "0";
}

/// Empty unless Iceberg lets every column of the key be an identifier field.
std::vector<int> IdentifierIds(const Names& key, const Schema& schema) {
  std::vector<int> ids;
  for (const std::string& name : key) {
    const std::optional<int> index = FindField(schema, name);
    if (!index || !schema[*index].required || schema[*index].type.is_floating()) return {};
    ids.push_back(schema[*index].id);
  }
  return ids;
}

void EvolveKey(const Layout& wanted, const TableMetadata& table, SchemaUpdate& schema,
               Findings& findings) {
  const std::optional<std::string> misfit = FindKeyMisfit(wanted.key, table);
  if (misfit && (wanted.key.empty() || !wanted.evolves || HasRows(table))) {
    findings.refusals.push_back(*misfit);
    return;
  }
  if (!wanted.evolves || (!misfit && !table.identifier_ids.empty())) return;
  schema.identifier_ids = IdentifierIds(wanted.key, schema.fields);
  if (!schema.identifier_ids.empty()) {
    findings.changes.push_back("set the identifier fields to " + Listed(wanted.key));
  } else if (misfit) {
    findings.changes.emplace_back("remove the identifier fields");
  }
}

void EvolvePartitions(const Layout& wanted, const TableMetadata& table, const Schema& schema,
                      Evolution& evolution) {
  std::optional<PartitionSpec> spec =
      EvolveSpec(*wanted.partitions, table, schema, evolution.refusals);
  if (!spec) return;
  const std::string before = PartitionsText(table.spec(), schema);
  const std::string after = PartitionsText(*spec, schema);
  if (!wanted.evolves) {
    evolution.refusals.push_back(
        fmt::format("the table's partitions are {}, not {}", before, after));
    return;
  }
  evolution.changes.push_back(
      fmt::format("change the partitions of new files from {} to {}", before, after));
  evolution.update.spec = std::move(spec);
}

bool HasUnpartitionedSpec(const TableMetadata& table, const std::optional<PartitionSpec>& added) {
  return (added && added->fields.empty()) ||
         std::ranges::any_of(table.specs,
                             [](const auto& entry) { return entry.second.fields.empty(); });
}

}  // namespace

Evolution PlanEvolution(const Layout& wanted, const TableMetadata& table) {
  Evolution evolution;
  SchemaUpdate schema{.fields = table.schema, .identifier_ids = table.identifier_ids};
  if (wanted.evolves) {
    schema.fields = EvolveSchema(wanted.fields, table, evolution);
  } else {
    evolution.refusals = FitFields(wanted.fields, table.schema).misfits;
  }
  EvolveKey(wanted, table, schema, evolution);
  if (!evolution.changes.empty()) evolution.update.schema = schema;
  if (wanted.partitions) EvolvePartitions(wanted, table, schema.fields, evolution);
  if (wanted.writes_equality_deletes && !HasUnpartitionedSpec(table, evolution.update.spec)) {
    evolution.changes.emplace_back("add a spec without partitions, for equality deletes");
    evolution.update.adds_unpartitioned_spec = true;
  }
  return evolution;
}

std::optional<std::string> FindKeyMisfit(const Names& key, const TableMetadata& table) {
  const std::vector<int>& ids = table.identifier_ids;
  if (ids.empty() || std::ranges::is_permutation(ids, IdentifierIds(key, table.schema))) {
    return std::nullopt;
  }
  std::map<int, std::string> names = DottedNames(table.schema);
  Names identifiers;
  for (const int id : ids) identifiers.push_back(names[id]);
  return fmt::format("the table has the identifier fields {}, but {}", Listed(identifiers),
                     key.empty() ? "the output has no key, and appending could repeat one"
                                 : "the output's key is " + Listed(key));
}

}  // namespace weir::iceberg
