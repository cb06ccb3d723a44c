#pragma once

#include "weir/base/result.h"
#include "weir/iceberg/metadata.h"

namespace weir::iceberg {

/// The table property that says which field a column without an id is, as in an imported file.
inline constexpr const char* kNameMapping = "schema.name-mapping.default";

/// `fields`, named as a file with the columns `stored` names them where it has no ids. A field that
/// the table's mapping does not find there gets a name that the file lacks.
Result<Schema> WithStoredNames(const TableMetadata& table, Schema fields, const Schema& stored);

}  // namespace weir::iceberg
