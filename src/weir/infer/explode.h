#pragma once

#include <string_view>

#include "weir/base/result.h"
#include "weir/infer/draft.h"

namespace weir {

/// The record's other fields, and then a column for each field of the element. `path` leads through
/// structs to an array, by the names of fields or by their keys in the record.
Result<Explosion> Explode(const Schema& fields, std::string_view path);

}  // namespace weir
