#pragma once

#include <string>
#include <string_view>

namespace weir::fuzz {

/// `text`, which is not empty, with one word, string, bracket or line replaced. libFuzzer's own
/// mutations nearly always break a document's syntax, and so seldom reach the code that reads it.
std::string MutateText(std::string_view text, unsigned seed);

}  // namespace weir::fuzz
