#include "weir/dialect/run_settings.h"

#include <fmt/format.h>

#include <climits>
#include <optional>

#include "weir/base/murmur.h"
#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/dialect/dead_letter.h"
#include "weir/model/format_traits.h"

namespace weir {
namespace {

constexpr int kMostThreads = 1024;

std::optional<int> ParseThreads(std::string_view text) {
  const std::int64_t count = ParseInt64(text).value_or(0);
  if (count < 1 || count > kMostThreads) return std::nullopt;
  return static_cast<int>(count);
}

void ReplaceWithInput(const std::string& path, SourceSpec& source) {
  const auto* file = std::get_if<FileSourceSpec>(&source.connector);
  source.connector = FileSourceSpec{path, file == nullptr ? Properties() : file->properties};
  // The file's start is a place in the topic.
  source.start = {};
  source.format = AsPlainLines(source.format);
  if (source.key) source.key->format = AsPlainLines(source.key->format);
  source.registry.reset();
}

}  // namespace

std::chrono::milliseconds DefaultCommitInterval(const SinkSpec& sink, const Overrides& flags,
                                                std::chrono::milliseconds short_interval) {
  const bool is_cheap = std::holds_alternative<ConsoleSinkSpec>(sink.connector) ||
                        std::holds_alternative<FlussSinkSpec>(sink.connector);
  return is_cheap && !flags.warehouse ? short_interval : RunSettings().commit_interval;
}

RunSettings ReadRunSettings(SettingsReader& reader, const Node& settings,
                            const RunSettings& defaults) {
  const Overrides& flags = reader.overrides();
  const bool runs = reader.needs().source;
  const auto bad_data =
      reader.Choice<BadData>(settings["bad_data"], runs && !flags.bad_data,
                             {{"fail", BadData::kFail}, {"drop", BadData::kDrop}});
  const auto interval =
      reader.Parsed(settings["commit_interval"], runs && !flags.commit_interval, ParseDuration,
                    "write a duration with its unit, such as 500ms, 10s or 5m");
  const auto threads = reader.Parsed(settings["threads"], runs && !flags.threads, ParseThreads,
                                     fmt::format("write a number from 1 to {}", kMostThreads));
  const auto memory = reader.Parsed(settings["memory_limit"], runs && !flags.memory_limit,
                                    ParseSize, "write a size such as 512MiB or 2GiB");
  if (bad_data == BadData::kFail) RefuseFailWithDeadLetter(reader, settings, settings["bad_data"]);
  const bool keeps_letters = flags.dead_letter || settings["dead_letter"].exists();
  return {.bad_data = flags.bad_data.value_or(keeps_letters ? BadData::kDrop
                                                            : bad_data.value_or(defaults.bad_data)),
          .commit_interval =
              flags.commit_interval.value_or(interval.value_or(defaults.commit_interval)),
          .threads = flags.threads ? flags.threads : threads,
          .memory_limit = flags.memory_limit ? flags.memory_limit : memory};
}

void RefuseFailWithDeadLetter(SettingsReader& reader, const Node& settings, const Node& fail) {
  if (!settings["dead_letter"].exists()) return;
  reader.AddError(fail, "conflicting-settings",
                  "a bad record cannot both fail the run and go to 'dead_letter'",
                  "remove one of the two: dead letters imply drop");
}

std::string FolderName(std::string_view name) {
  std::string safe;
  for (const char c : name) {
    const bool is_plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                          (c >= '0' && c <= '9') || c == '-' || c == '_' ||
                          (c == '.' && !safe.empty());
    safe += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  if (safe.size() <= NAME_MAX) return safe;
  // No name that fits has a `~`.
  const std::string end = fmt::format("~{:08x}", static_cast<std::uint32_t>(murmur::Hash(name)));
  return safe.substr(0, NAME_MAX - end.size()) + end;
}

Status CompletePipeline(SettingsReader& reader, const Node& settings, Pipeline& pipeline) {
  const Overrides& flags = reader.overrides();
  pipeline.settings.state_folder = flags.state_folder.value_or(".weir/" + FolderName(pipeline.id));
  WEIR_TRY(SetDeadLetter(reader, settings["dead_letter"], pipeline));
  if (flags.input) ReplaceWithInput(*flags.input, pipeline.source);
  pipeline.source.start = flags.start.value_or(pipeline.source.start);
  return {};
}

}  // namespace weir
