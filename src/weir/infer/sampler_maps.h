#pragma once

#include "weir/infer/sampler_shape.h"

namespace weir::sampler {

/// Folds each object, at or below `shape`, whose keys are data rather than the names of fields.
void FindMaps(Shape& shape);

}  // namespace weir::sampler
