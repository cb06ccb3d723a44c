#include "weir/connector/kafka/cluster.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <span>

#include "weir/base/random.h"
#include "weir/base/text.h"
#include "weir/connector/kafka/config.h"

namespace weir::kafka {
namespace {

using std::chrono::milliseconds;

/// After this, a question that any broker can answer goes to another.
constexpr milliseconds kOneBrokerLimit(2000);

int TimeoutMillis(const Patience& patience) { return static_cast<int>(patience.left().count()); }

using Metadata = Handle<const rd_kafka_metadata_t, rd_kafka_metadata_destroy>;

/// From any broker that is connected. Null if none answers.
Metadata AskMetadata(rd_kafka_t* handle, bool all_topics, const Patience& patience) {
  const rd_kafka_metadata_t* answer = nullptr;
  rd_kafka_metadata(handle, all_topics ? 1 : 0, nullptr, &answer, TimeoutMillis(patience));
  return Metadata(answer);
}

/// As Kafka's own tools print it: in the URL alphabet of base 64.
std::string TopicId(const rd_kafka_Uuid_t* uuid) {
  if (rd_kafka_Uuid_most_significant_bits(uuid) == 0 &&
      rd_kafka_Uuid_least_significant_bits(uuid) == 0) {
    return {};
  }
  std::string id = rd_kafka_Uuid_base64str(uuid);
  std::ranges::replace(id, '+', '-');
  std::ranges::replace(id, '/', '_');
  return id;
}

/// That of the latest answer.
std::string ClusterId(rd_kafka_t* handle) {
  char* text = rd_kafka_clusterid(handle, 0);
  if (text == nullptr) return {};
  std::string id = text;
  rd_kafka_mem_free(handle, text);
  return id;
}

Topic ToTopic(const rd_kafka_TopicDescription_t* description, std::string cluster_id) {
  std::size_t count = 0;
  const auto** partitions = rd_kafka_TopicDescription_partitions(description, &count);
  Topic topic{.name = rd_kafka_TopicDescription_name(description),
              .cluster_id = std::move(cluster_id),
              .id = TopicId(rd_kafka_TopicDescription_topic_id(description)),
              .partitions = static_cast<std::int32_t>(count)};
  for (const auto* partition : std::span(partitions, count)) {
    const rd_kafka_Node_t* leader = rd_kafka_TopicPartitionInfo_leader(partition);
    if (leader == nullptr || rd_kafka_Node_id(leader) < 0) {
      topic.leaderless.push_back(rd_kafka_TopicPartitionInfo_partition(partition));
    }
  }
  return topic;
}

/// What was just described, but is unknown to another broker, is still being made.
rd_kafka_resp_err_t UnlessBeingMade(rd_kafka_resp_err_t code) {
  const bool is_new = code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
  return is_new ? RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE : code;
}

}  // namespace

Result<Cluster> Cluster::Make(const KafkaSourceSpec& spec) {
  WEIR_ASSIGN(auto client, Client::Make(RD_KAFKA_CONSUMER, InquiryConfig(spec)));
  return Cluster(spec, std::move(client));
}

Result<Topic> Cluster::Describe(const Patience& patience) const {
  const char* topic = spec_.topic.c_str();
  const Handle<rd_kafka_TopicCollection_t, rd_kafka_TopicCollection_destroy> topics(
      rd_kafka_TopicCollection_of_topic_names(&topic, 1));
  return Persist(patience, [&]() -> Result<Topic> {
    const Request request = [&](auto* options, auto* queue) {
      rd_kafka_DescribeTopics(client_->handle(), topics.get(), options, queue);
    };
    WEIR_ASSIGN(const Event event, AskLiveBroker(request, patience));
    std::size_t count = 0;
    const auto** descriptions = rd_kafka_DescribeTopics_result_topics(
        rd_kafka_event_DescribeTopics_result(event.get()), &count);
    if (count != 1) return Rejected(RD_KAFKA_RESP_ERR__BAD_MSG, TopicSubject());
    if (const auto code = rd_kafka_error_code(rd_kafka_TopicDescription_error(*descriptions))) {
      return Rejected(code, TopicSubject());
    }
    return ToTopic(*descriptions, ClusterId(client_->handle()));
  });
}

Result<std::optional<Topic>> Cluster::Find(const Patience& patience) const {
  Result<Topic> topic = Describe(patience);
  if (!topic && topic.error().code == "kafka-no-topic") return std::nullopt;
  return topic;
}

Result<Topic> Cluster::Create(std::optional<std::int32_t> partitions, const Properties& settings,
                              const Patience& patience) const {
  const Handle<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> wanted(
      rd_kafka_NewTopic_new(spec_.topic.c_str(), partitions.value_or(-1), -1, nullptr, 0));
  for (const auto& [name, value] : settings) {
    rd_kafka_NewTopic_set_config(wanted.get(), name.c_str(), value.c_str());
  }
  const Request request = [&](auto* options, auto* queue) {
    std::array topics = {wanted.get()};
    rd_kafka_CreateTopics(client_->handle(), topics.data(), 1, options, queue);
  };
  return Persist(patience, [&]() -> Result<Topic> {
    WEIR_ASSIGN(std::optional<Topic> found, Find(patience));
    if (found) return *std::move(found);
    WEIR_ASSIGN(const Event event, Ask(TopicSubject(), request, patience));
    std::size_t count = 0;
    const auto** results = rd_kafka_CreateTopics_result_topics(
        rd_kafka_event_CreateTopics_result(event.get()), &count);
    if (count != 1) return Rejected(RD_KAFKA_RESP_ERR__BAD_MSG, TopicSubject());
    const rd_kafka_resp_err_t code = rd_kafka_topic_result_error(*results);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR || code == RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS) {
      // The next round finds it, once the brokers have heard of it.
      return Rejected(RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE, TopicSubject());
    }
    const char* said = rd_kafka_topic_result_error_string(*results);
    return Fail(ErrorKind::kExternal, "kafka-refused",
                fmt::format("{} does not create {}: {}", name(), TopicSubject(),
                            Printable(said == nullptr ? rd_kafka_err2str(code) : said)),
                "correct the name, or create the topic yourself");
  });
}

Result<Properties> Cluster::Settings(const Patience& patience) const {
  const Handle<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> question(
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, spec_.topic.c_str()));
  const Request request = [&](auto* options, auto* queue) {
    std::array questions = {question.get()};
    rd_kafka_DescribeConfigs(client_->handle(), questions.data(), 1, options, queue);
  };
  return Persist(patience, [&]() -> Result<Properties> {
    WEIR_ASSIGN(const Event event, AskLiveBroker(request, patience));
    std::size_t count = 0;
    const auto** resources = rd_kafka_DescribeConfigs_result_resources(
        rd_kafka_event_DescribeConfigs_result(event.get()), &count);
    if (count != 1) return Rejected(RD_KAFKA_RESP_ERR__BAD_MSG, TopicSubject());
    if (const auto code = rd_kafka_ConfigResource_error(*resources)) {
      return Rejected(UnlessBeingMade(code), TopicSubject());
    }
    const auto** entries = rd_kafka_ConfigResource_configs(*resources, &count);
    Properties settings;
    for (const auto* entry : std::span(entries, count)) {
      const char* value = rd_kafka_ConfigEntry_value(entry);
      if (value != nullptr) settings[rd_kafka_ConfigEntry_name(entry)] = value;
    }
    return settings;
  });
}

Result<Cluster::Event> Cluster::AskLiveBroker(const Request& request,
                                              const Patience& patience) const {
  // By itself librdkafka would ask the controller that it last heard of, even a dead one.
  WEIR_ASSIGN(const std::int32_t broker, FindLiveBroker(patience.AtMost(kOneBrokerLimit)));
  const Request aimed = [&](auto* options, auto* queue) {
    rd_kafka_AdminOptions_set_broker(options, broker, nullptr, 0);
    request(options, queue);
  };
  return Ask(TopicSubject(), aimed, patience.AtMost(kOneBrokerLimit));
}

Result<std::int32_t> Cluster::FindLiveBroker(const Patience& patience) const {
  const Metadata metadata = AskMetadata(client_->handle(), /*all_topics=*/false, patience);
  if (!metadata || metadata->broker_cnt == 0) return Unanswered(client_->TakeFailure());
  if (metadata->orig_broker_id >= 0) return metadata->orig_broker_id;
  // A bootstrap server has no id, but the brokers that it lists were alive a moment ago.
  const std::span brokers(metadata->brokers, metadata->broker_cnt);
  return brokers[RandomBits() % brokers.size()].id;
}

std::vector<std::string> Cluster::TopicNames(const Patience& patience) const {
  const Metadata metadata = AskMetadata(client_->handle(), /*all_topics=*/true, patience);
  if (!metadata) return {};
  std::vector<std::string> names;
  for (const auto& topic : std::span(metadata->topics, metadata->topic_cnt)) {
    names.emplace_back(topic.topic);
  }
  return names;
}

Result<Extent> Cluster::Measure(const Topic& topic, const Patience& patience) const {
  // All three only grow, so asking in this order keeps first <= stable <= end.
  constexpr auto kAll = RD_KAFKA_ISOLATION_LEVEL_READ_UNCOMMITTED;
  Extent extent;
  WEIR_ASSIGN(extent.first, ListOffsets(RD_KAFKA_OFFSET_SPEC_EARLIEST, kAll, topic, patience));
  WEIR_ASSIGN(extent.stable, StableOffsets(topic, patience));
  WEIR_ASSIGN(extent.end, ListOffsets(RD_KAFKA_OFFSET_SPEC_LATEST, kAll, topic, patience));
  return extent;
}

Result<Offsets> Cluster::StableOffsets(const Topic& topic, const Patience& patience) const {
  return ListOffsets(RD_KAFKA_OFFSET_SPEC_LATEST, RD_KAFKA_ISOLATION_LEVEL_READ_COMMITTED, topic,
                     patience);
}

Result<SomeOffsets> Cluster::OffsetsAt(std::int64_t timestamp_millis, const Topic& topic,
                                       const Patience& patience) const {
  WEIR_ASSIGN(
      const Offsets offsets,
      ListOffsets(timestamp_millis, RD_KAFKA_ISOLATION_LEVEL_READ_COMMITTED, topic, patience));
  SomeOffsets found;
  for (std::int32_t partition = 0; partition < topic.partitions; ++partition) {
    if (offsets[partition] >= 0) found[partition] = offsets[partition];
  }
  return found;
}

Result<Offsets> Cluster::ListOffsets(std::int64_t which, rd_kafka_IsolationLevel_t isolation,
                                     const Topic& topic, const Patience& patience) const {
  const PartitionList list = AllPartitions(topic.partitions, which);
  const Request request = [&](auto* options, auto* queue) {
    rd_kafka_error_destroy(rd_kafka_AdminOptions_set_isolation_level(options, isolation));
    rd_kafka_ListOffsets(client_->handle(), list.get(), options, queue);
  };
  Result<Offsets> result = Persist(patience, [&]() -> Result<Offsets> {
    WEIR_ASSIGN(const Event event, Ask(TopicSubject(), request, patience));
    std::size_t count = 0;
    const auto** infos =
        rd_kafka_ListOffsets_result_infos(rd_kafka_event_ListOffsets_result(event.get()), &count);
    Offsets offsets(topic.partitions);
    for (const auto* info : std::span(infos, count)) {
      const auto* entry = rd_kafka_ListOffsetsResultInfo_topic_partition(info);
      if (entry->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
        return Rejected(UnlessBeingMade(entry->err),
                        fmt::format("partition {} of {}", entry->partition, TopicSubject()));
      }
      offsets[entry->partition] = entry->offset;
    }
    return offsets;
  });
  if (!result && !topic.leaderless.empty()) {
    result.error().message = fmt::format("{} has no leader for partition {} of {}", name(),
                                         fmt::join(topic.leaderless, ", "), TopicSubject());
  }
  return result;
}

Result<Cluster::Event> Cluster::Ask(const std::string& subject, const Request& request,
                                    const Patience& patience) const {
  constexpr int kPollMillis = 50;
  const QueueHandle queue(rd_kafka_queue_new(client_->handle()));
  const Handle<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options(
      rd_kafka_AdminOptions_new(client_->handle(), RD_KAFKA_ADMIN_OP_ANY));
  rd_kafka_AdminOptions_set_request_timeout(options.get(), TimeoutMillis(patience), nullptr, 0);
  request(options.get(), queue.get());

  Event event;
  while (true) {
    event.reset(rd_kafka_queue_poll(queue.get(), kPollMillis));
    if (event) break;
    const ConnectionFailure failure = client_->TakeFailure();
    if (failure.refused || patience.exhausted()) return Unanswered(failure);
  }
  const rd_kafka_resp_err_t code = rd_kafka_event_error(event.get());
  if (code == RD_KAFKA_RESP_ERR__TIMED_OUT || code == RD_KAFKA_RESP_ERR__TRANSPORT) {
    return Unanswered(client_->TakeFailure());
  }
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return Rejected(code, subject);
  client_->ForgetFailure();
  return event;
}

PartitionList Cluster::AllPartitions(std::int32_t partitions, std::int64_t offset) const {
  PartitionList list(rd_kafka_topic_partition_list_new(partitions));
  for (std::int32_t partition = 0; partition < partitions; ++partition) {
    rd_kafka_topic_partition_list_add(list.get(), spec_.topic.c_str(), partition)->offset = offset;
  }
  return list;
}

std::string Cluster::name() const { return "Kafka at " + Printable(spec_.bootstrap_servers); }

std::string Cluster::TopicSubject() const {
  return fmt::format("topic '{}'", Printable(spec_.topic));
}

std::unexpected<Error> Cluster::Unanswered(const ConnectionFailure& failure) const {
  if (failure.refused) {
    return Fail(ErrorKind::kExternal, "kafka-denied",
                fmt::format("cannot connect to {}: {}", name(), failure.cause),
                "check the security.protocol, ssl.* and sasl.* properties");
  }
  return Fail(ErrorKind::kUnavailable, "kafka-unreachable",
              fmt::format("cannot reach {}: {}", name(),
                          failure.cause.empty() ? "it does not answer" : failure.cause),
              "check the address, that the brokers are up, and security.protocol");
}

std::unexpected<Error> Cluster::Rejected(rd_kafka_resp_err_t code,
                                         const std::string& subject) const {
  switch (code) {
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
    case RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION:
      return Fail(ErrorKind::kExternal, "kafka-no-topic",
                  fmt::format("{} has no {}", name(), TopicSubject()),
                  "correct the name, or create the topic");
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
      return Fail(ErrorKind::kExternal, "kafka-denied",
                  fmt::format("{} denies access to {}", name(), subject),
                  "grant this user Read on it, and for a sink also Write and DescribeConfigs");
    case RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID:
      return Fail(ErrorKind::kExternal, "kafka-denied",
                  fmt::format("other consumers are active in {}", subject),
                  "give weir a group of its own");
    default:
      return Fail(ErrorKind::kUnavailable, "kafka-unreachable",
                  fmt::format("{} cannot serve {}: {}", name(), subject, rd_kafka_err2str(code)),
                  "check the state of the brokers");
  }
}

}  // namespace weir::kafka
