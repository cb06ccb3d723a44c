#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/document/variables.h"

namespace weir::streamt {

/// What a `.env` file sets, by the rules of python-dotenv.
struct Dotenv {
  Variables values;
  /// The numbers of the lines that are no `NAME=value`.
  std::vector<int> skipped_lines;
};

Dotenv ParseDotenv(std::string_view text);

struct Expansion {
  std::string text;
  /// The names that have neither a value nor a default.
  std::vector<std::string> unset;
};

/// Replaces `${NAME}` and `${NAME:-default}`. The process's environment beats `from_files`.
Expansion ExpandVariables(std::string_view text, const Variables& from_files);

std::optional<std::string> ProcessVariable(std::string_view name);

}  // namespace weir::streamt
