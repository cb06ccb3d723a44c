#pragma once

#include "weir/infer/sampler.h"
#include "weir/infer/sampler_shape.h"

namespace weir::sampler {

/// The fields that take what `record` has seen. Its maps have been found.
InferredFields ChooseFields(const Shape& record);

}  // namespace weir::sampler
