#pragma once

#include <span>
#include <string>
#include <vector>

#include "weir/model/type.h"

namespace weir {

/// A column name for each of the keys of one object, all different in any case. A key that is a
/// name already stays as it is, unless an earlier one differs from it only in case.
std::vector<std::string> Identifiers(std::span<const std::string> keys);

/// Gives every field, at every level, such a name. One whose name changes keeps its key as
/// `source_name`.
void NameAsIdentifiers(Schema& fields);

}  // namespace weir
