#include "weir/runtime/preview.h"

#include <algorithm>

#include "weir/connector/open.h"
#include "weir/plan/changelog.h"
#include "weir/runtime/source_options.h"
#include "weir/runtime/transform.h"

namespace weir {

Result<Preview> PreviewPipeline(const Plan& plan, std::int64_t max_records,
                                const std::stop_token& stop) {
  const SourceSpec& spec = plan.pipeline.source;
  WEIR_ASSIGN(const std::unique_ptr<Source> source, OpenSource(spec, BaseSourceOptions(spec)));
  WEIR_TRY(source->Resume({}, spec.start));
  WEIR_ASSIGN(const std::unique_ptr<Reader> reader, source->NewReader(0));

  WEIR_ASSIGN(const auto registry, OpenRegistry(spec.registry));
  // What a retraction lacks is shown as null, also in a column that the target requires.
  Plan shown = plan;
  AllowBareRetractions(shown);
  WEIR_ASSIGN(RecordDecoder decoder, RecordDecoder::Make(shown, registry));
  Transform transform(shown, std::move(decoder), shown.pipeline.sink.fields, BadData::kDrop);
  Preview preview;
  for (bool last = false; !last && preview.tally.records < max_records && !stop.stop_requested();) {
    WEIR_ASSIGN(Chunk chunk, reader->Read());
    last = chunk.last;
    if (chunk.records.empty()) {
      const std::string outage = source->health().outage;
      if (!outage.empty()) return Fail(ErrorKind::kUnavailable, "source-unavailable", outage);
      continue;
    }
    chunk.records = chunk.records.first(
        std::min(std::ssize(chunk.records), max_records - preview.tally.records));
    WEIR_ASSIGN(Findings findings, transform.Check(chunk));
    if (!reader->Accept(findings.passed)) break;
    WEIR_ASSIGN(findings.tally.rows, transform.Emit([&](const auto& batch, auto changes) {
      preview.changes.insert(preview.changes.end(), changes.begin(), changes.end());
      preview.batches.push_back(batch);
      return Status();
    }));
    if (findings.held) findings.dropped.push_back(*findings.held);
    for (const Reject& reject : findings.dropped) {
      preview.bad_records.push_back(Describe(reject, *reader));
    }
    if (findings.obstacle) return std::unexpected(StopReason(*findings.obstacle, *reader));
    preview.tally += findings.tally;
  }
  return preview;
}

}  // namespace weir
