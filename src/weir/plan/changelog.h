#pragma once

#include "weir/plan/plan.h"

namespace weir {

/// A retraction in a Debezium envelope need hold only its key, and a tombstone holds no more. So
/// for such a source, this makes every output optional that is read from another of its fields, and
/// what is absent stays null to the end. New rows are still checked against the source's fields.
void AllowBareRetractions(Plan& plan);

/// Whether the target only looks up the key of a retraction. Its outputs then stay required, and a
/// retraction has a zero or an empty value in those that it lacks.
bool TakesOnlyKeysOfRetractions(const SinkSpec& sink);

}  // namespace weir
