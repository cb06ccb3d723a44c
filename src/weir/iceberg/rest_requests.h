#pragma once

#include <nlohmann/json_fwd.hpp>

#include "weir/iceberg/catalog.h"

// The bodies of the requests that change a table in a REST catalog.

namespace weir::iceberg {

nlohmann::json CreateRequest(const TableName& name, const NewTable& wanted);

/// The update, and what must still hold of `base` for it to land.
nlohmann::json CommitRequest(const TableMetadata& base, const TableUpdate& update);

}  // namespace weir::iceberg
