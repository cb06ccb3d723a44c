#include "weir/connector/kafka/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>
#include <tuple>
#include <utility>

#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/connector/kafka/cluster.h"
#include "weir/connector/kafka/config.h"
#include "weir/connector/kafka/consumer.h"
#include "weir/connector/kafka/continuity.h"
#include "weir/connector/kafka/lag.h"
#include "weir/connector/kafka/progress.h"
#include "weir/connector/kafka/reader.h"
#include "weir/connector/kafka/watcher.h"

namespace weir {
namespace kafka {
namespace {

/// These leave a margin within the ten seconds that Source promises.
constexpr std::chrono::seconds kStartLimit(8);
constexpr std::chrono::seconds kConfirmLimit(5);
constexpr std::chrono::seconds kRecheckLimit(2);

Result<Topic> FindOnBrokers(const Cluster& cluster, const std::string& name) {
  const Patience patience(kStartLimit);
  const auto is_missing = [](const Result<Topic>& topic) {
    return !topic && topic.error().code == "kafka-no-topic";
  };
  Result<Topic> topic = cluster.Describe(patience);
  if (is_missing(topic)) {
    // A broker hears of a new topic a moment after its creation is confirmed.
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    topic = cluster.Describe(patience);
  }
  if (is_missing(topic)) {
    std::string suggestion = DidYouMean(name, cluster.TopicNames(patience));
    if (!suggestion.empty()) topic.error().hint = std::move(suggestion);
  }
  return topic;
}

class KafkaSource final : public Source {
 public:
  KafkaSource(KafkaSourceSpec spec, const SourceOptions& options, Cluster cluster, Topic topic)
      : spec_(std::move(spec)),
        options_(options),
        cluster_(std::move(cluster)),
        topic_(std::move(topic)) {}

  Result<bool> Resume(const Positions& stored, const Start& start) override {
    WEIR_ASSIGN(const Extent extent, Survey());
    TopicPosition position;
    bool must_commit = false;
    if (const TopicPosition* known = FindTopic(stored, spec_.topic)) {
      WEIR_ASSIGN(position, Continue(*known, extent));
      const bool ignored = start.kind != Start::Kind::kEarliest;
      Announce(position, ignored ? fmt::format("the stored positions, so the start '{}' is ignored",
                                               ToString(start))
                                 : "the stored positions");
    } else {
      WEIR_ASSIGN(const SomeOffsets chosen, ChooseOffsets(start, extent));
      WEIR_ASSIGN(position, PositionAt(topic_, extent, chosen, Origin(start)));
      must_commit = !chosen.empty();
      Announce(position, must_commit ? Origin(start) : "the earliest offsets");
    }
    stored_ = stored;
    progress_.Begin(std::move(position), extent.stable, options_.until_end);
    watcher_.emplace(cluster_, progress_);
    return must_commit;
  }

  Result<std::unique_ptr<Reader>> NewReader(int index) override {
    return MakeReader(
        {.spec = spec_, .options = options_, .cluster = cluster_, .progress = progress_}, index);
  }

  [[nodiscard]] Positions positions() const override {
    return WithTopic(stored_, progress_.position());
  }

  Status ConfirmIdentity() override {
    // During a known outage, waiting long would only hold up a run that was asked to stop.
    const bool in_outage = !health().outage.empty();
    Result<Topic> topic = cluster_.Describe(Patience(in_outage ? kRecheckLimit : kConfirmLimit));
    if (topic) return CheckIdentity(progress_.position(), *topic);
    // It was there at the start, so a refusal or a missing topic may pass like any outage.
    topic.error().kind = ErrorKind::kUnavailable;
    return std::unexpected(std::move(topic).error());
  }

  void Committed(const Positions& positions) override {
    const TopicPosition* position = FindTopic(positions, spec_.topic);
    const bool tells_group = spec_.commits_to_group && !spec_.group_id.empty();
    if (!options_.publish_progress || !tells_group || position == nullptr) return;
    if (watcher_) {
      watcher_->Publish(NextOffsets(*position));
    } else {  // After a reset, which has no watcher.
      std::ignore = cluster_.PublishOffsets(NextOffsets(*position), Patience(kRecheckLimit));
    }
  }

  [[nodiscard]] SourceHealth health() const override { return progress_.health(); }

  Result<SourceHealth> MeasureLag(const Positions& stored, const Start& start) override {
    WEIR_ASSIGN(const Extent extent, Survey());
    WEIR_ASSIGN(const TopicPosition position, Begin(stored, start, extent));
    return LagBehind(position, EndsOfRecords(spec_, position, extent.stable));
  }

  [[nodiscard]] std::optional<std::string> StartAfter(const Positions& others) const override {
    const TopicPosition* position = FindTopic(others, spec_.topic);
    if (position == nullptr || !CheckIdentity(*position, topic_)) return std::nullopt;
    return FormatOffsets(NextOffsets(*position));
  }

  Result<ResetProposal> ProposeReset(const Positions& stored, const Start& start) override {
    WEIR_ASSIGN(const Extent extent, Survey());
    WEIR_ASSIGN(const SomeOffsets chosen, ChooseOffsets(start, extent));
    WEIR_ASSIGN(TopicPosition target, PositionAt(topic_, extent, chosen, Origin(start)));
    const bool partial = start.kind == Start::Kind::kOffsets;
    return ProposeMove(stored, std::move(target), topic_, extent,
                       partial ? std::optional(chosen) : std::nullopt);
  }

  Result<TopicPosition> FindStart(const Positions& stored, const Start& start) {
    WEIR_ASSIGN(const Extent extent, Survey());
    WEIR_ASSIGN(TopicPosition position, Begin(stored, start, extent));
    for (std::int32_t partition = 0; partition < topic_.partitions; ++partition) {
      position.partitions.emplace(partition, PositionOf(position, partition));
    }
    return position;
  }

 private:
  Result<TopicPosition> Begin(const Positions& stored, const Start& start,
                              const Extent& extent) const {
    if (const TopicPosition* known = FindTopic(stored, spec_.topic))
      return Continue(*known, extent);
    WEIR_ASSIGN(const SomeOffsets chosen, ChooseOffsets(start, extent));
    return PositionAt(topic_, extent, chosen, Origin(start));
  }

  /// Looks at the topic afresh, since opening the target may have taken a while.
  Result<Extent> Survey() {
    const Patience patience(kStartLimit);
    WEIR_ASSIGN(topic_, cluster_.Describe(patience));
    return cluster_.Measure(topic_, patience);
  }

  Result<TopicPosition> Continue(TopicPosition position, const Extent& extent) const {
    WEIR_TRY(CheckIdentity(position, topic_));
    WEIR_TRY(CheckRetained(position, extent));
    if (SomeOffsets cuts = EndsBefore(position, extent); !cuts.empty()) {
      for (auto& [partition, cut] : cuts) {
        // Records may have been written since the cut, and going on from the end would skip them.
        const auto exact = FindCut(partition, PositionOf(position, partition));
        cut = std::max(std::min(exact.value_or(cut), cut), extent.first[partition]);
      }
      return Truncated(position, cuts);
    }
    if (position.cluster_id.empty()) position.cluster_id = topic_.cluster_id;
    if (position.topic_id.empty()) position.topic_id = topic_.id;
    return position;
  }

  /// Asks where a truncated log parts from the one that was read, which takes a consumer.
  [[nodiscard]] std::optional<std::int64_t> FindCut(std::int32_t partition,
                                                    const PartitionPosition& position) const {
    if (!position.leader_epoch) return std::nullopt;
    const auto consumer = Consumer::Make(ConsumerConfig(spec_, options_.buffer_bytes), spec_.topic);
    if (!consumer || !(*consumer)->Start(partition, position)) return std::nullopt;
    for (const Patience patience(kConfirmLimit); !patience.exhausted();) {
      for (const rd_kafka_message_t* message : (*consumer)->Take()) {
        if (message->err != RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) continue;
        return TruncationPoint(rd_kafka_message_errstr(message));
      }
    }
    return std::nullopt;
  }

  /// The offsets that `start` stands for. A partition without one starts at its earliest.
  Result<SomeOffsets> ChooseOffsets(const Start& start, const Extent& extent) const {
    if (!start.partition_offsets.empty()) {
      return Fail(ErrorKind::kInvalid, "kafka-bad-start",
                  fmt::format("{} names the partitions of a Fluss table, but '{}' is a topic",
                              Printable(Origin(start)), Printable(spec_.topic)),
                  "give partitions and offsets such as 0:120,1:98");
    }
    SomeOffsets latest;
    for (std::int32_t partition = 0; partition < topic_.partitions; ++partition) {
      latest[partition] = extent.stable[partition];
    }
    switch (start.kind) {
      case Start::Kind::kEarliest: return SomeOffsets();
      case Start::Kind::kLatest: return latest;
      case Start::Kind::kGroup: return GroupStart(latest);
      case Start::Kind::kOffsets: return start.offsets;
      case Start::Kind::kTimestamp: break;
    }
    WEIR_ASSIGN(const SomeOffsets found,
                cluster_.OffsetsAt(start.timestamp_millis, topic_, Patience(kStartLimit)));
    // A record that came after `extent` was measured is reached from `latest` as well.
    for (const auto& [partition, offset] : found) {
      latest[partition] = std::min(latest[partition], offset);
    }
    return latest;
  }

  Result<SomeOffsets> GroupStart(const SomeOffsets& latest) const {
    if (spec_.group_id.empty()) {
      return Fail(ErrorKind::kInvalid, "kafka-bad-start",
                  "the start 'group' needs a consumer group, and none is named",
                  "name one in kafka.group_id, or choose another start");
    }
    WEIR_ASSIGN(GroupOffsets group, cluster_.ReadGroupOffsets(topic_, Patience(kStartLimit)));
    if (!group.ours.empty()) {
      Log(LogLevel::kWarning,
          fmt::format("passing over offsets that weir itself committed to group '{}': they do not "
                      "say what this target holds",
                      Printable(spec_.group_id)));
    }
    if (spec_.new_group_starts_at_end) group.offsets.insert(latest.begin(), latest.end());
    return std::move(group.offsets);
  }

  [[nodiscard]] std::string Origin(const Start& start) const {
    if (start.kind == Start::Kind::kGroup) {
      return fmt::format("group '{}'", Printable(spec_.group_id));
    }
    return fmt::format("the start '{}'", ToString(start));
  }

  void Announce(const TopicPosition& position, const std::string& origin) const {
    constexpr std::size_t kLongestList = 200;
    Log(LogLevel::kInfo,
        fmt::format("reading topic '{}' ({}) at {}, from {}", Printable(spec_.topic),
                    Counted(topic_.partitions, "partition"),
                    Printable(FormatOffsets(NextOffsets(position)), kLongestList), origin));
  }

  KafkaSourceSpec spec_;
  SourceOptions options_;
  Cluster cluster_;
  Topic topic_;
  Positions stored_;
  Progress progress_;
  /// Last, because its thread uses the other members.
  std::optional<Watcher> watcher_;
};

Result<std::unique_ptr<KafkaSource>> Open(const KafkaSourceSpec& spec,
                                          const SourceOptions& options) {
  if (Trim(spec.bootstrap_servers).empty()) {
    return Fail(ErrorKind::kInvalid, "kafka-no-brokers",
                fmt::format("no brokers are named for topic '{}'", Printable(spec.topic)),
                "set parameters.flink.source.bootstrapServers, or read a file with --input");
  }
  WEIR_ASSIGN(Cluster cluster, Cluster::Make(spec));
  WEIR_ASSIGN(Topic topic, FindOnBrokers(cluster, spec.topic));
  return std::make_unique<KafkaSource>(spec, options, std::move(cluster), std::move(topic));
}

}  // namespace
}  // namespace kafka

Result<std::unique_ptr<Source>> OpenKafkaSource(const KafkaSourceSpec& spec,
                                                const SourceOptions& options) {
  return kafka::Open(spec, options);
}

Result<TopicPosition> FindKafkaStart(const KafkaSourceSpec& spec, const Positions& stored,
                                     const Start& start) {
  WEIR_ASSIGN(const auto source, kafka::Open(spec, {}));
  return source->FindStart(stored, start);
}

}  // namespace weir
