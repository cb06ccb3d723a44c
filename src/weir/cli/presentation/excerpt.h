#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace weir::cli {

/// One line of a file, or a window on it, that is safe to print.
struct Excerpt {
  std::string text;
  /// How many of the terminal's cells come before the caret.
  std::size_t caret_indent = 0;
};

/// Gives nothing for a line that may hold a secret. That is judged from the text alone, since the
/// file may not have parsed. `column` counts characters.
std::optional<Excerpt> CutExcerpt(std::string_view file, int line, int column);

}  // namespace weir::cli
