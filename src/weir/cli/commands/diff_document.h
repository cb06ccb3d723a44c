#pragma once

#include <string>
#include <string_view>

#include "weir/document/node.h"
#include "weir/plan/diff/settings.h"

// What `weir diff` takes from a file as it was written, because the model does not keep it.

namespace weir::cli {

/// Adds each scalar within `node`, by its path from `path`.
void AddWritten(const Node& node, const std::string& path, diff::Ruling ruling,
                diff::Settings& settings);

/// `text` with one spelling for its placeholders.
std::string WithPlainPlaceholders(std::string_view text);

/// A path that was resolved against `file`, the document `root`, as that spells it.
std::string PathAsWritten(const Node& root, const std::string& file, const std::string& resolved);

/// The place of the key that a change of a setting concerns, or else the change's own.
Location FindSetting(const Node& root, const diff::Change& change);

}  // namespace weir::cli
