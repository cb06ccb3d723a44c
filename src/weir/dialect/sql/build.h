#pragma once

#include <optional>
#include <span>

#include "weir/dialect/settings_reader.h"
#include "weir/dialect/sql/translate.h"
#include "weir/document/node.h"
#include "weir/model/pipeline.h"

namespace weir::sql {

/// The `sql` of a contract's `build` that has a stream and writes `exposes`. Nothing if it is
/// wrong, or if the stream was, and so `source` is absent.
std::optional<Translation> ReadBuild(SettingsReader& reader, const Node& build,
                                     const std::optional<SourceSpec>& source,
                                     std::span<const Node* const> exposes);

/// The same for an export, which takes contracts that weir cannot run: it reports nothing, and
/// gives a pipeline only if it can tell how the rows are made.
std::optional<Pipeline> SketchBuild(const Node& build, const Node& expose);

}  // namespace weir::sql
