#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "weir/base/result.h"
#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"
#include "weir/model/pipeline.h"

namespace weir {

/// Rows reach the console or Fluss only with a commit, which costs next to nothing there.
inline constexpr std::chrono::milliseconds kShortIntervalOfPipelineFile(1000);
inline constexpr std::chrono::milliseconds kShortIntervalOfJob(500);

/// Where nothing sets one: `short_interval` for those two sinks, unless a table stands in.
std::chrono::milliseconds DefaultCommitInterval(const SinkSpec& sink, const Overrides& flags,
                                                std::chrono::milliseconds short_interval);

/// `bad_data`, `commit_interval`, `threads` and `memory_limit` in `settings`, and their flags.
RunSettings ReadRunSettings(SettingsReader& reader, const Node& settings,
                            const RunSettings& defaults = {});

/// Reports `fail`, a node that says so, if `settings` has a `dead_letter`.
void RefuseFailWithDeadLetter(SettingsReader& reader, const Node& settings, const Node& fail);

/// `name` with each character that a folder should not have as `%` and its code.
std::string FolderName(std::string_view name);

/// The last step of a translation: gives the pipeline its state folder and the `dead_letter` in
/// `settings`, and applies `--input` and `--start`. Fails only for a wrong flag.
Status CompletePipeline(SettingsReader& reader, const Node& settings, Pipeline& pipeline);

}  // namespace weir
