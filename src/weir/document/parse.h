#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "weir/base/limits.h"
#include "weir/base/result.h"
#include "weir/document/node.h"

namespace weir {

/// The text of a document, once its aliases, substitutions or includes are expanded.
inline constexpr std::int64_t kMaxExpandedBytes = 4 * kMaxDocumentBytes;

enum class Syntax : std::uint8_t { kYaml, kJson };

/// `text` with a line feed at the end of each line, so that no value or line number depends on how
/// a file was saved. A lone carriage return ends a line only where no line feed does.
std::string WithLineFeeds(std::string_view text);

/// One document, with aliases and merge keys resolved. Its locations name `file`.
Result<Node> ParseDocument(std::string_view text, Syntax syntax, const std::string& file);

}  // namespace weir
