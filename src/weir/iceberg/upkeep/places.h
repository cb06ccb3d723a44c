#pragma once

#include <optional>
#include <string>
#include <string_view>

// One file has many URIs: with `file:` or without, `s3:` or `s3a:`, or by way of a link.

namespace weir::iceberg {

/// What every spelling has in common. Files are kept by it, so a namesake only spares an orphan.
std::string NameOf(std::string_view uri);

/// The path from `folder` to `uri`, which is empty if they are the same. Nothing if it lies
/// outside.
std::optional<std::string> PathBelow(std::string_view folder, std::string_view uri);

}  // namespace weir::iceberg
