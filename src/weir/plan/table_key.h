#pragma once

#include "weir/base/diagnostic.h"
#include "weir/plan/plan.h"
#include "weir/plan/wiring.h"

// The primary key of an Iceberg table. Its columns are required whatever feeds them, so a null in
// one makes a bad record, and is no fault of the file.

namespace weir {

/// Whether a top-level output is a part of that key, or will be once the keys are settled.
bool FeedsTableKey(const Pipeline& pipeline, const Wire& wire);

/// Checks the types of the sink's key, makes its columns required, and lets tombstones delete.
void SettleTableKey(Plan& plan, Diagnostics& diagnostics);

/// For an Iceberg table with no key: warns of what suggests that upserts were meant.
void WarnOfAppending(const Pipeline& pipeline, Diagnostics& diagnostics);

}  // namespace weir
