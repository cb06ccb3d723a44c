#pragma once

#include <span>
#include <vector>

#include "weir/base/diagnostic.h"
#include "weir/document/json_schema.h"
#include "weir/document/json_schema_values.h"

namespace weir::json_schema {

/// The errors of one branch of an `anyOf` or `oneOf`; never empty.
using Failures = std::vector<SchemaError>;

/// What to tell people of a value that fits no branch: the errors of the closest one, or a single
/// error for all where they fail alike.
std::vector<Diagnostic> ExplainBranches(const Place& at, std::span<const Failures> branches);

}  // namespace weir::json_schema
