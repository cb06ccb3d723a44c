#include "weir/connector/kafka/consumer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "weir/base/text.h"
#include "weir/connector/kafka/message.h"
#include "weir/connector/source.h"

namespace weir::kafka {

using std::chrono::milliseconds;

Result<std::unique_ptr<Consumer>> Consumer::Make(const ClientConfig& config,
                                                 const std::string& topic) {
  WEIR_ASSIGN(auto client, Client::Make(RD_KAFKA_CONSUMER, config));
  auto consumer = std::make_unique<Consumer>(std::move(client), topic);
  if (!consumer->topic_) {
    return Fail(ErrorKind::kInvalid, "kafka-property",
                fmt::format("the Kafka properties do not work for topic '{}': {}", Printable(topic),
                            rd_kafka_err2str(rd_kafka_last_error())));
  }
  return consumer;
}

Consumer::Consumer(std::unique_ptr<Client> client, const std::string& topic)
    : client_(std::move(client)),
      topic_(rd_kafka_topic_new(client_->handle(), topic.c_str(), nullptr)),
      queue_(rd_kafka_queue_new(client_->handle())),
      messages_(kChunkRecords) {}

Consumer::~Consumer() {
  Release();
  for (const std::int32_t partition : started_) rd_kafka_consume_stop(topic_.get(), partition);
}

Status Consumer::Start(std::int32_t partition, const PartitionPosition& from) {
  if (rd_kafka_consume_start_queue(topic_.get(), partition, from.next_offset, queue_.get()) != 0) {
    return Fail(ErrorKind::kExternal, "kafka-unreachable",
                fmt::format("cannot read partition {} of topic '{}': {}", partition,
                            Printable(rd_kafka_topic_name(topic_.get())),
                            rd_kafka_err2str(rd_kafka_last_error())));
  }
  started_.insert(partition);
  if (from.leader_epoch) {
    // Only a seek always checks the epoch. It discards whatever the start has fetched meanwhile.
    const PartitionList list = ListOf(partition);
    list->elems->offset = from.next_offset;
    rd_kafka_topic_partition_set_leader_epoch(list->elems, *from.leader_epoch);
    rd_kafka_error_destroy(rd_kafka_seek_partitions(client_->handle(), list.get(), 0));
  }
  return {};
}

void Consumer::Stop(std::int32_t partition) {
  if (started_.erase(partition) > 0) rd_kafka_consume_stop(topic_.get(), partition);
}

std::span<rd_kafka_message_t* const> Consumer::Take() {
  constexpr milliseconds kWait(100);
  // A trickle is gathered for a moment, since each chunk has a fixed cost in the decoder.
  constexpr milliseconds kLinger(10);
  constexpr std::size_t kFewRecords = 256;
  constexpr auto kBytes = static_cast<std::size_t>(kChunkBytes);

  Release();
  client_->Poll();
  // librdkafka counts messages, not bytes. So the steps double, as far as the mean size allows.
  bool more = TakeMore(1, kWait);
  while (more && taken_ < kChunkRecords && taken_bytes_ < kBytes) {
    const std::size_t fitting = ((kBytes - taken_bytes_) / ((taken_bytes_ / taken_) + 1)) + 1;
    more = TakeMore(std::min({taken_, fitting, kChunkRecords - taken_}),
                    taken_ < kFewRecords ? kLinger : milliseconds(0));
  }
  return std::span(messages_).first(taken_);
}

bool Consumer::TakeMore(std::size_t count, milliseconds wait) {
  const auto room = std::span(messages_).subspan(taken_, count);
  const auto got = static_cast<std::size_t>(
      std::max<ssize_t>(rd_kafka_consume_batch_queue(queue_.get(), static_cast<int>(wait.count()),
                                                     room.data(), count),
                        0));
  for (const auto* message : room.first(got)) taken_bytes_ += message->len + message->key_len;
  taken_ += got;
  return got == count;
}

void Consumer::Release() {
  for (std::size_t i = 0; i < taken_; ++i) {
    PrefetchAhead(std::span(messages_).first(taken_), i);
    rd_kafka_message_destroy(messages_[i]);
  }
  taken_ = 0;
  taken_bytes_ = 0;
}

std::optional<std::int32_t> Consumer::EpochBefore(std::int32_t partition,
                                                  std::int64_t next_offset) const {
  const PartitionList list = ListOf(partition);
  rd_kafka_position(client_->handle(), list.get());
  const std::int32_t epoch = rd_kafka_topic_partition_get_leader_epoch(list->elems);
  if (list->elems->offset != next_offset || epoch < 0) return std::nullopt;
  return epoch;
}

PartitionList Consumer::ListOf(std::int32_t partition) const {
  PartitionList list(rd_kafka_topic_partition_list_new(1));
  rd_kafka_topic_partition_list_add(list.get(), rd_kafka_topic_name(topic_.get()), partition);
  return list;
}

std::optional<std::int64_t> TruncationPoint(std::string_view error_text) {
  // librdkafka gives neither the cause nor the offset in any other form.
  constexpr std::string_view kLead = "broker end offset is ";
  if (!error_text.contains(rd_kafka_err2str(RD_KAFKA_RESP_ERR__LOG_TRUNCATION)))
    return std::nullopt;
  const std::size_t at = error_text.find(kLead);
  if (at == std::string_view::npos) return -1;
  const std::string_view rest = error_text.substr(at + kLead.size());
  return ParseInt64(rest.substr(0, rest.find(' '))).value_or(-1);
}

}  // namespace weir::kafka
