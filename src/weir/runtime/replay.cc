#include "weir/runtime/replay.h"

#include <fmt/format.h>

#include <functional>
#include <memory>
#include <utility>

#include "weir/base/text.h"
#include "weir/connector/dead_letter/source.h"
#include "weir/connector/open.h"
#include "weir/fluss/client.h"
#include "weir/model/format_traits.h"
#include "weir/runtime/traits.h"

namespace weir {
namespace {

using dead_letter::Letter;

Result<bool> IsKeyed(const Pipeline& pipeline) {
  const SinkSpec& sink = pipeline.sink;
  if (!sink.primary_key.empty() || pipeline.source.is_changelog()) return true;
  if (const auto* spec = std::get_if<FlussSinkSpec>(&sink.connector)) {
    WEIR_ASSIGN(const fluss::Table table,
                fluss::Client(spec->client).LoadTable(spec->database, spec->table));
    return !table.primary_key.empty();
  }
  const auto* topic = std::get_if<KafkaSinkSpec>(&sink.connector);
  return topic != nullptr && topic->key;
}

Status CheckReplayable(const Pipeline& pipeline, const Sink& sink, bool force) {
  if (!pipeline.dead_letter) {
    return Fail(ErrorKind::kUsage, "usage", "the file names no dead letters",
                "say where they are with --from");
  }
  if (sink.replaces_whole()) {
    return Fail(ErrorKind::kInvalid, "no-positions",
                fmt::format("{} is replaced whole by each run, so nothing can be added to it",
                            sink.Describe()),
                "`weir run` lands the whole input again, under the mended contract");
  }
  WEIR_TRY(CheckKeepsPositions(pipeline));
  WEIR_ASSIGN(const bool keyed, IsKeyed(pipeline));
  if (!keyed || force) return {};
  return Fail(
      ErrorKind::kInvalid, "replay-keyed",
      fmt::format("{} is keyed, so an old record could overwrite a newer one", sink.Describe()),
      "pass --force if that does no harm");
}

/// A replay is a pipeline of its own, so that it and a live run do not fence each other.
Plan AsReplay(Plan plan) {
  Pipeline& pipeline = plan.pipeline;
  pipeline.id += "#replay";
  pipeline.dead_letter.reset();
  pipeline.settings.bad_data = BadData::kDrop;
  pipeline.settings.threads = 1;
  // The limits are on reading the source, which a replay does not.
  pipeline.settings.records_per_second = pipeline.settings.bytes_per_second = std::nullopt;
  if (auto* console = std::get_if<ConsoleSinkSpec>(&pipeline.sink.connector);
      console != nullptr && console->row_log) {
    console->row_log->pause_per_row = {};
  }
  // Its letters hold JSON in the place of columns.
  if (std::holds_alternative<FlussSourceSpec>(pipeline.source.connector)) {
    pipeline.source.connector = FileSourceSpec();
  }
  if (!pipeline.settings.state_folder.empty()) pipeline.settings.state_folder += "/replay";
  return plan;
}

}  // namespace

Status ReplayPipeline(const Plan& plan, const ReplayOptions& options, RunMonitor& monitor) {
  const Pipeline& pipeline = plan.pipeline;
  WEIR_ASSIGN(const std::unique_ptr<Sink> sink, MakeSink(pipeline));
  WEIR_TRY(CheckReplayable(pipeline, *sink, options.force));
  sink->AcceptHandOver();
  WEIR_ASSIGN(const StoredProgress stored, sink->Recover());
  const LetterSet passed = stored.own.value_or(Positions()).letters;

  Plan replay = AsReplay(plan);
  const auto land = [&](const std::function<bool(const Letter&)>& wanted) {
    const auto open = [&] { return dead_letter::OpenLetterSource(pipeline, passed, wanted); };
    return RunPipeline(replay, {.until_end = true, .stop = options.stop, .replayed = open},
                       monitor);
  };
  // Letters from --input and from Parquet hold JSON whatever the format, so they get a second pass.
  const Format& format = pipeline.source.format;
  const bool one_pass = std::holds_alternative<RawFormat>(format) ||
                        (std::holds_alternative<JsonFormat>(format) && !FramingOf(format));
  if (!std::holds_alternative<ParquetFormat>(format)) {
    WEIR_TRY(land([&](const Letter& letter) { return one_pass || !letter.plain_json; }));
  }
  if (!one_pass) {
    replay.pipeline.source.format = AsPlainLines(format);
    WEIR_TRY(land([](const Letter& letter) { return letter.plain_json; }));
  }

  const std::int64_t still_bad = monitor.status().read.bad_records;
  if (still_bad == 0) return {};
  return Fail(
      ErrorKind::kInvalid, "letters-remain",
      fmt::format("{} still bad", Counted(still_bad, "letter") + (still_bad == 1 ? " is" : " are")),
      "mend the contract further, and replay again; what has landed does not land twice");
}

}  // namespace weir
