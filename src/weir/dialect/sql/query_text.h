#pragma once

#include <string>

#include "weir/dialect/sql/tokens.h"

namespace weir::sql {

/// The query as it was written, but for two things that Flink trips over. Comments are left out,
/// since its splitter of scripts may misread them. An UNNEST with no alias gets one, since below an
/// INSERT's list of columns Flink does not find the alias that it makes up itself.
std::string QueryText(Tokens query);

}  // namespace weir::sql
