#pragma once

#include <stop_token>

#include "weir/base/result.h"
#include "weir/iceberg/catalog.h"

namespace weir::iceberg {

/// Fails once a stop is requested.
Status CheckNotStopped(const std::stop_token& stop);

/// `table`, with a store that from then on fails to read, list or upload. It still removes, so that
/// what was stopped can clean up.
Table Stoppable(Table table, std::stop_token stop);

}  // namespace weir::iceberg
