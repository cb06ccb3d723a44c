#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/result.h"
#include "weir/connector/kafka/client.h"
#include "weir/connector/kafka/handles.h"
#include "weir/connector/kafka/patience.h"
#include "weir/connector/kafka/topic.h"
#include "weir/model/pipeline.h"

namespace weir::kafka {

struct GroupOffsets {
  SomeOffsets offsets;
  /// Those that PublishOffsets() wrote, which are not among the others.
  SomeOffsets ours;
};

/// Asks the brokers about one topic and one group, and never answers from a cache. Any thread may
/// use it. A question is repeated while it fails with kUnavailable and there is patience left.
class Cluster {
 public:
  static Result<Cluster> Make(const KafkaSourceSpec& spec);

  Result<Topic> Describe(const Patience& patience) const;
  /// Those of all topics, or none if the brokers do not tell.
  [[nodiscard]] std::vector<std::string> TopicNames(const Patience& patience) const;

  /// Absent if there is no such topic.
  Result<std::optional<Topic>> Find(const Patience& patience) const;
  /// Creates the topic unless it is there, with the brokers' default for all that is not given.
  Result<Topic> Create(std::optional<std::int32_t> partitions, const Properties& settings,
                       const Patience& patience) const;
  /// The topic's configuration, such as `cleanup.policy`.
  Result<Properties> Settings(const Patience& patience) const;

  Result<Extent> Measure(const Topic& topic, const Patience& patience) const;
  Result<Offsets> StableOffsets(const Topic& topic, const Patience& patience) const;
  /// The first offset at or after a time, for the partitions that have one.
  Result<SomeOffsets> OffsetsAt(std::int64_t timestamp_millis, const Topic& topic,
                                const Patience& patience) const;

  Result<GroupOffsets> ReadGroupOffsets(const Topic& topic, const Patience& patience) const;
  /// The consumers that have joined the group. One that picks its own partitions joins none.
  Result<std::int64_t> CountGroupMembers(const Patience& patience) const;
  /// Commits the group's offsets, marked as weir's.
  Status PublishOffsets(const SomeOffsets& offsets, const Patience& patience) const;

  /// "Kafka at host:9092", for messages.
  [[nodiscard]] std::string name() const;

 private:
  using Event = Handle<rd_kafka_event_t, rd_kafka_event_destroy>;
  using Request = std::function<void(rd_kafka_AdminOptions_t*, rd_kafka_queue_t*)>;

  Cluster(KafkaSourceSpec spec, std::unique_ptr<Client> client)
      : spec_(std::move(spec)), client_(std::move(client)) {}

  /// Sends a request once, and waits for its answer. `subject` is what it is about.
  Result<Event> Ask(const std::string& subject, const Request& request,
                    const Patience& patience) const;
  /// As Ask(), of a broker that answers now.
  Result<Event> AskLiveBroker(const Request& request, const Patience& patience) const;
  /// The id of a broker that answers now.
  Result<std::int32_t> FindLiveBroker(const Patience& patience) const;
  Result<Offsets> ListOffsets(std::int64_t which, rd_kafka_IsolationLevel_t isolation,
                              const Topic& topic, const Patience& patience) const;
  Result<const rd_kafka_topic_partition_list_t*> PartitionsOf(
      const rd_kafka_group_result_t* group) const;

  [[nodiscard]] PartitionList AllPartitions(std::int32_t partitions, std::int64_t offset) const;
  [[nodiscard]] std::string TopicSubject() const;
  [[nodiscard]] std::string GroupSubject() const;
  [[nodiscard]] std::unexpected<Error> Unanswered(const ConnectionFailure& failure) const;
  [[nodiscard]] std::unexpected<Error> Rejected(rd_kafka_resp_err_t code,
                                                const std::string& subject) const;

  KafkaSourceSpec spec_;
  std::unique_ptr<Client> client_;
};

}  // namespace weir::kafka
