#include "weir/runtime/reset.h"

#include <fmt/format.h>

#include <memory>
#include <optional>

#include "weir/base/random.h"
#include "weir/connector/open.h"
#include "weir/runtime/source_options.h"
#include "weir/runtime/take_back.h"
#include "weir/runtime/traits.h"

namespace weir {

Result<bool> ResetPipeline(const Pipeline& pipeline, const Start& start,
                           const std::string& flink_group, const ConfirmReset& confirm) {
  WEIR_ASSIGN(const std::unique_ptr<Sink> sink, MakeSink(pipeline));
  if (sink->replaces_whole()) {
    return Fail(
        ErrorKind::kInvalid, "no-positions",
        fmt::format("{} is replaced whole by each run, and stores no positions", sink->Describe()),
        "choose where a run begins with --start");
  }
  WEIR_TRY(CheckKeepsPositions(pipeline));
  SourceOptions options = BaseSourceOptions(pipeline.source);
  options.publish_progress = !pipeline.sink.stand_in;
  WEIR_ASSIGN(const std::unique_ptr<Source> source, OpenSource(pipeline.source, options));

  sink->AcceptHandOver();
  // A reset is the way out of positions that cannot be reconciled, so it goes on without them.
  const Result<StoredProgress> stored = sink->Recover();
  if (!stored && stored.error().code != "positions-unreconciled") {
    return std::unexpected(stored.error());
  }
  const std::optional<Positions> own = stored ? stored->own : std::nullopt;
  const bool takes_back = stored && stored->hand_over;
  WEIR_ASSIGN(ResetProposal proposal,
              takes_back ? ProposeTakeBack(pipeline, *stored, *source, start, flink_group)
                         : source->ProposeReset(own.value_or(Positions()), start));
  if (own) proposal.positions.letters = own->letters;
  if (own == proposal.positions && !takes_back) return false;
  if (!stored) {
    proposal.consequences.push_back(
        "the positions of the pipeline's other sources are forgotten, because " +
        stored.error().message);
  }
  WEIR_ASSIGN(const TargetOutlook outlook, sink->Inspect());
  for (const std::string& change : outlook.changes) {
    proposal.consequences.push_back("in the target: " + change);
  }
  if (!confirm(proposal.consequences)) return false;

  WEIR_TRY(sink->Prepare());
  Commit commit{.id = NewUuid(), .positions = std::move(proposal.positions)};
  Status published = sink->Publish(commit);
  // The second attempt settles a first one whose reply was lost.
  if (!published && published.error().kind == ErrorKind::kUnavailable) {
    published = sink->Publish(commit);
  }
  WEIR_TRY(published);
  source->Committed(commit.positions);
  return true;
}

}  // namespace weir
