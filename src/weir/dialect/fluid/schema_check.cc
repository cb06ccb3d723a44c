#include "weir/dialect/fluid/schema_check.h"

#include <set>
#include <utility>
#include <vector>

#include "weir/dialect/fluid/schema_errors.h"

namespace weir::fluid {
namespace {

/// Collects in `incomplete` the objects that lack what they meant to include.
void RefuseIncludes(SettingsReader& reader, const Node& node, std::set<const Node*>& incomplete) {
  if (const Node& include = node["$ref"]; include.is_string() && !include.text.starts_with('#')) {
    reader.RefuseKeys(node, {"$ref"}, "write the included part in place, or use a YAML anchor");
    incomplete.insert({&node, &include});
  }
  for (const Node& child : node.children) RefuseIncludes(reader, child, incomplete);
}

}  // namespace

bool CheckAgainstSchema(SettingsReader& reader, const Node& contract) {
  if (const Node& version = contract["fluidVersion"]; IsUnknownVersion(version)) {
    reader.Refuse(version, "the FLUID version " + Quoted(version.text), KnownVersions());
    return false;
  }
  Result<std::vector<SchemaError>> errors = FindSchemaErrors(contract, Mistyped::kTypeOnly);
  if (!errors) {
    reader.Blame(contract, errors.error());
    return false;
  }
  std::set<const Node*> incomplete;
  RefuseIncludes(reader, contract, incomplete);
  for (SchemaError& error : *errors) {
    if (!incomplete.contains(error.node)) reader.Blame(*error.node, std::move(error.diagnostic));
  }
  return true;
}

void CheckAgainstDefinition(SettingsReader& reader, std::span<const Node* const> way,
                            Keys definition, const Node* exempt) {
  if (!way.back()->exists()) return;
  Result<std::vector<SchemaError>> errors = FindSchemaErrors(way, definition);
  if (!errors) {
    reader.Blame(*way.back(), errors.error());
    return;
  }
  for (SchemaError& error : *errors) {
    if (error.node != exempt) reader.Blame(*error.node, std::move(error.diagnostic));
  }
}

}  // namespace weir::fluid
