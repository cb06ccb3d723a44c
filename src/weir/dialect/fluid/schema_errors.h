#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/document/json_schema.h"
#include "weir/document/node.h"

namespace weir::fluid {

/// Whether `version` is a string, but names no version that weir has the schema of.
bool IsUnknownVersion(const Node& version);
/// The hint for such a version.
std::string KnownVersions();

/// The errors by the JSON Schema of the contract's version, or else by the newest, in words for
/// people. What a later version would allow says so.
Result<std::vector<SchemaError>> FindSchemaErrors(const Node& contract, Mistyped mistyped);

/// The same for the part at the end of `way`, against the `definition` in the newest schema.
Result<std::vector<SchemaError>> FindSchemaErrors(std::span<const Node* const> way,
                                                  std::span<const std::string_view> definition);

}  // namespace weir::fluid
