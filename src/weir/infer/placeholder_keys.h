#pragma once

#include "weir/base/result.h"
#include "weir/infer/draft.h"

namespace weir {

/// `source_names` cannot spell a key such as `${HOME}`, which it would take from the environment.
/// A struct with one becomes JSON. Fails if it is at the top of the record.
Status AvoidPlaceholderKeys(Draft& draft);

}  // namespace weir
