#pragma once

#include <string>
#include <string_view>

namespace weir::flink {

/// `name` as an identifier of Flink SQL, whatever it holds.
std::string QuoteName(std::string_view name);
/// `text` as a string literal of Flink SQL, whatever it holds.
std::string QuoteText(std::string_view text);

}  // namespace weir::flink
