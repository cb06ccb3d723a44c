#pragma once

#include <span>

#include "weir/base/diagnostic.h"
#include "weir/plan/plan.h"

namespace weir {

/// Whether a record with no value is the source's only way to say that a row is gone.
bool DeletesByTombstones(const SourceSpec& source);

/// For a table that is keyed by the outputs `key`: sets SourceSpec::tombstone_key if the record's
/// key gives them all, and otherwise warns that tombstones delete nothing.
void SettleTombstones(Plan& plan, std::span<const int> key, Diagnostics& diagnostics);

}  // namespace weir
