#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "weir/model/pipeline.h"

namespace weir::flink {

/// Whether Flink SQL has an identifier for `name`: one of at most 256 characters, not all blank,
/// with no control character.
bool CanQuoteName(std::string_view name);
/// `name` as an identifier of Flink SQL, if it can be one.
std::string QuoteName(std::string_view name);
/// UTF-8 `text` as a string literal of Flink SQL, whatever it holds. The literal is one line of
/// ASCII, and may stand in a hint.
std::string QuoteText(std::string_view text);

/// The names in parentheses.
std::string QuoteNames(const std::vector<std::string>& names);
/// `('name' = 'value', ...)`, with a line for each.
std::string QuoteOptions(const Properties& options);

}  // namespace weir::flink
