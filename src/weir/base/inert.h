#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Text as it is shown to people: nothing in it acts on a terminal, or turns the order of a line.

namespace weir {

/// Keeps line feeds and tabs. Any other such character becomes `\uXXXX`, so JSON and YAML keep
/// their values.
std::string Inert(std::string_view text);

/// One line, which ends with "..." after `max_characters`.
std::string InertLine(std::string_view text, std::size_t max_characters = std::string_view::npos);

/// The same for a log, in which a CI runner takes `##[` for a command wherever it stands.
std::string LogText(std::string_view text, std::size_t max_characters = std::string_view::npos);

/// LogText() of a path that begins a line, where such a runner also obeys `::`.
std::string LogPath(std::string_view path);

}  // namespace weir
