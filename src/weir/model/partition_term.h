#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "weir/base/result.h"
#include "weir/model/iceberg.h"
#include "weir/model/type.h"

namespace weir {

/// `country`, `day(created_at)`, `bucket(16, id)` or `truncate(4, customer.name)`, perhaps with
/// ` as NAME`. An error has a message and a hint, and no place.
Result<PartitionTerm> ParsePartitionTerm(std::string_view text);
/// In the form that ParsePartitionTerm() reads.
std::string ToString(const PartitionTerm& term);

/// As Iceberg's metadata has it: `identity`, `bucket[16]`. What is not known is kUnknown.
PartitionTransform ParseTransform(std::string_view text);
std::string ToString(const PartitionTransform& transform);

/// The term's name, or else the one that Iceberg's Java library would give it: `created_at_day`.
std::string PartitionName(const PartitionTerm& term);

/// The type of the partition values, for a `source` type as Iceberg stores it. Nothing if the
/// transform does not apply to it.
std::optional<Type> TransformResult(const PartitionTransform& transform, const Type& source);

/// The field that a term's `column` names, through structs alone; null if there is none. A name
/// that has a dot itself is tried first.
const Field* FindByDottedName(const Schema& fields, std::string_view column);

}  // namespace weir
