#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "weir/connector/source.h"
#include "weir/model/positions.h"

namespace weir {

/// The `split` of a Fluss bucket. `partition` is empty in a table that has none.
std::string BucketName(std::string_view partition, std::int32_t bucket);

/// Every partition and bucket of `positions`, with its end left unknown.
std::vector<SplitLag> SplitsOf(const Positions& positions);

/// The splits and the sum of their lags. An end that reading has overtaken is moved up.
SourceHealth SumLag(std::vector<SplitLag> splits);

}  // namespace weir
