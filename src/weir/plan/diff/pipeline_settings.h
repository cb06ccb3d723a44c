#pragma once

#include <functional>
#include <string>

#include "weir/model/pipeline.h"
#include "weir/plan/diff/settings.h"

namespace weir::diff {

/// Gives a local path back as its file wrote it, which stays when the file moves.
using PathSpelling = std::function<std::string(const std::string& resolved)>;

/// All that a pipeline says, but for its id, fields, mapping and keys.
Settings SettingsOf(const Pipeline& pipeline, const PathSpelling& as_written);

/// Equal for sinks that write to one place, whatever the address of its server.
std::string PlaceOf(const SinkSpec& sink, const PathSpelling& as_written);

}  // namespace weir::diff
