#pragma once

#include <map>
#include <string>

#include "weir/iceberg/evolution.h"

namespace weir::iceberg {

/// The table's schema, changed as far as Iceberg allows so that it holds `written`. A new field
/// goes at the end of its struct, with an id above the table's last.
Schema EvolveSchema(const Schema& written, const TableMetadata& table, Findings& findings);

/// The name of each field at every depth, by id: `lines.element.sku`.
std::map<int, std::string> DottedNames(const Schema& fields);

}  // namespace weir::iceberg
