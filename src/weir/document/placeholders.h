#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

/// The value of an environment variable, registered as a secret if its name says that it is one.
std::optional<std::string> ReadVariable(const std::string& name);

struct Expansion {
  std::string text;
  /// The variables that are not set. Their placeholders stay in `text`.
  std::vector<std::string> unset;
};

/// Replaces each `{{ env.NAME }}` and `${NAME}`. What a variable holds is not expanded again.
Expansion ExpandPlaceholders(std::string_view text);

bool HasPlaceholder(std::string_view text);
/// Whether `text` is one placeholder and nothing else.
bool IsPlaceholder(std::string_view text);
/// The variables that the placeholders in `text` name.
std::vector<std::string> PlaceholderVariables(std::string_view text);

}  // namespace weir
