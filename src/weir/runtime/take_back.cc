#include "weir/runtime/take_back.h"

#include <fmt/format.h>

#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "weir/base/text.h"
#include "weir/connector/iceberg/flink_history.h"
#include "weir/connector/kafka/continuity.h"
#include "weir/connector/kafka/group.h"

namespace weir {
namespace {

/// Flink commits no offset for a partition from which it has read nothing, so such a one stays.
Result<Start> WhereFlinkStopped(const KafkaSourceSpec& topic, const Positions& stored,
                                const FlinkCommit& commit, const std::string& group_name) {
  WEIR_ASSIGN(const kafka::SharedGroup group, kafka::SharedGroup::Make(topic, group_name));
  WEIR_ASSIGN(kafka::SomeOffsets offsets, group.ReadOthers());
  if (!offsets.empty()) return Start{.kind = Start::Kind::kOffsets, .offsets = std::move(offsets)};
  const TopicPosition* known = kafka::FindTopic(stored, topic.topic);
  return Fail(ErrorKind::kInvalid, "kafka-bad-start",
              fmt::format("{}, but group '{}' has no offsets from Flink", Describe(commit),
                          Printable(group_name)),
              fmt::format("choose another START; if Flink has read nothing, that is `--to {}`",
                          known != nullptr ? kafka::FormatOffsets(kafka::NextOffsets(*known))
                                           : "earliest"));
}

/// The stored offsets are stale, so a move from them says nothing of what is skipped or repeated.
std::vector<std::string> ListStarts(const TopicPosition& position, const Start& start) {
  std::vector<std::string> starts;
  for (const auto& [partition, offset] : kafka::NextOffsets(position)) {
    const bool stays = start.kind == Start::Kind::kOffsets && !start.offsets.contains(partition);
    starts.push_back(fmt::format("{} partition {} starts at offset {}{}", Printable(position.topic),
                                 partition, offset,
                                 stays ? ", as if Flink had read none of it" : ""));
  }
  return starts;
}

}  // namespace

Result<ResetProposal> ProposeTakeBack(const Pipeline& pipeline, const StoredProgress& stored,
                                      Source& source, const Start& start,
                                      const std::string& flink_group) {
  const auto* topic = std::get_if<KafkaSourceSpec>(&pipeline.source.connector);
  if (topic == nullptr) {
    return Fail(ErrorKind::kInvalid, "positions-owned",
                fmt::format("pipeline '{}' is owned by 'flink', and only a reset of its topic "
                            "takes it back",
                            Printable(pipeline.id)),
                "run `weir reset FILE --to START` without --input first");
  }
  const Positions own = stored.own.value_or(Positions());
  const std::optional<FlinkCommit> commit = stored.hand_over.value_or(HandOver()).last_commit;
  Start target = start;
  if (start.kind == Start::Kind::kGroup && commit) {
    WEIR_ASSIGN(target, WhereFlinkStopped(*topic, own, *commit, flink_group));
  } else if (start.kind == Start::Kind::kGroup) {
    // Whatever a job has told the group, none of it has landed.
    target = {.kind = Start::Kind::kOffsets};
  }
  WEIR_ASSIGN(ResetProposal proposal, source.ProposeReset(own, target));

  std::vector<std::string> told = {
      "the pipeline is taken back from Flink: stop its job first, since weir cannot fence it"};
  if (commit) {
    told.push_back(Describe(*commit) +
                   ", and its snapshots hold no offsets: weir cannot know what this skips or "
                   "repeats");
    if (start.kind == Start::Kind::kGroup) {
      told.emplace_back(
          "the group may lack the job's last checkpoint, even after a savepoint, whose records "
          "then land again: these offsets are exact only if it showed no lag before the stop");
    }
    proposal.consequences = ListStarts(*kafka::FindTopic(proposal.positions, topic->topic), target);
  } else {
    told.emplace_back("Flink has committed nothing, so the stored offsets say what has landed");
  }
  proposal.consequences.insert(proposal.consequences.begin(), told.begin(), told.end());
  return proposal;
}

}  // namespace weir
