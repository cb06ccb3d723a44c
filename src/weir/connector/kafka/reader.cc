#include "weir/connector/kafka/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/connector/kafka/config.h"
#include "weir/connector/kafka/consumer.h"
#include "weir/connector/kafka/continuity.h"
#include "weir/connector/kafka/message.h"

namespace weir::kafka {
namespace {

constexpr std::int64_t kUnbounded = std::numeric_limits<std::int64_t>::max();

PartitionPosition After(const Record& record) {
  return {
      .next_offset = record.offset + 1,
      .leader_epoch = record.leader_epoch < 0 ? std::nullopt : std::optional(record.leader_epoch)};
}

/// An error among a consumer's messages.
struct Fault {
  rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
  std::int32_t partition = 0;
  std::int64_t offset = 0;
  std::string text;
};

class KafkaReader final : public Reader {
 public:
  KafkaReader(const ReaderContext& context, int index) : context_(context), index_(index) {}

  Result<Chunk> Read() override {
    records_.clear();
    headers_.clear();
    header_counts_.clear();
    reached_.clear();
    if (ended_) return Chunk{.last = true};
    WEIR_TRY(context_.progress.status());
    if (fault_) WEIR_TRY(Recover(*std::exchange(fault_, std::nullopt)));
    WEIR_TRY(FollowPartitions());

    if (unfinished_ > 0) {
      Collect();
    } else if (!context_.options.until_end) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    if (records_.empty()) context_.progress.Advance(reached_);
    return Chunk{.records = records_, .last = context_.options.until_end && unfinished_ == 0};
  }

  void AcceptSoFar(std::size_t count) override {
    PartitionPositions moves;
    for (std::size_t i = 0; i < count; ++i) {
      const bool ends_run = i + 1 == count || records_[i + 1].partition != records_[i].partition;
      if (ends_run) moves[records_[i].partition] = After(records_[i]);
    }
    context_.progress.Advance(moves);
  }

  bool Accept(std::size_t count) override {
    AcceptSoFar(count);
    // The rest of the chunk may be of any partition, so leaving it ends them all.
    ended_ = count < records_.size();
    if (!ended_) context_.progress.Advance(reached_);
    return true;
  }

  [[nodiscard]] std::string Locate(std::size_t index) const override {
    return Place(records_[index].partition, records_[index].offset);
  }

 private:
  struct Partition {
    /// No record at or after it is taken.
    std::int64_t bound = kUnbounded;
    bool reading = false;
  };

  [[nodiscard]] std::string Place(std::int32_t partition, std::int64_t offset) const {
    return fmt::format("{} partition {} offset {}", Printable(context_.spec.topic), partition,
                       offset);
  }

  /// Starts reading at first, and again whenever the topic has grown. A new consumer learns of the
  /// new partitions at once, which a running one would not.
  Status FollowPartitions() {
    const std::int32_t count = context_.progress.partitions();
    if (count == std::ssize(partitions_)) return {};
    consumer_.reset();
    partitions_.assign(count, {});
    unfinished_ = 0;
    const TopicPosition position = context_.progress.position();
    for (std::int32_t number = index_; number < count; number += context_.options.readers) {
      WEIR_TRY(StartPartition(number, PositionOf(position, number)));
    }
    return {};
  }

  Status StartPartition(std::int32_t number, const PartitionPosition& from) {
    const std::int64_t bound = context_.progress.bound(number).value_or(kUnbounded);
    if (from.next_offset >= bound) return {};
    if (!consumer_) {
      const ClientConfig config = ConsumerConfig(context_.spec, context_.options.buffer_bytes);
      WEIR_ASSIGN(consumer_, Consumer::Make(config, context_.spec.topic));
    }
    partitions_[number] = {.bound = bound, .reading = true};
    ++unfinished_;
    return consumer_->Start(number, from);
  }

  /// Fills the chunk. What came before a fault is good, so the fault waits for the next Read().
  void Collect() {
    const std::span<rd_kafka_message_t* const> messages = consumer_->Take();
    for (std::size_t i = 0; i < messages.size(); ++i) {
      PrefetchAhead(messages, i);
      const rd_kafka_message_t* const message = messages[i];
      if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) [[likely]] {
        TakeRecord(*message);
      } else {
        TakeEvent(*message);
      }
      if (fault_) break;
    }
    AttachHeaders();
    for (auto& [number, position] : reached_) {
      position.leader_epoch = consumer_->EpochBefore(number, position.next_offset);
      if (!partitions_[number].reading) consumer_->Stop(number);
    }
  }

  void TakeRecord(const rd_kafka_message_t& message) {
    const Partition& partition = partitions_[message.partition];
    if (message.offset < partition.bound) {
      if (context_.options.read_headers && !TakeHeaders(message)) return;
      records_.push_back(ToRecord(message));
    }
    if (message.offset + 1 >= partition.bound) Reach(message.partition, partition.bound);
  }

  void TakeEvent(const rd_kafka_message_t& message) {
    if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      Reach(message.partition, message.offset);
      return;
    }
    Fault fault{.code = message.err,
                .partition = message.partition,
                .offset = message.offset,
                .text = Printable(rd_kafka_message_errstr(&message))};
    if (IsRetried(fault.code)) {
      NoteRetry(fault);
    } else if (fault.partition < 0 || partitions_[fault.partition].reading) {
      fault_ = std::move(fault);
    }
  }

  /// Notes that the partition has no more records before `offset`, only markers and aborted ones.
  void Reach(std::int32_t number, std::int64_t offset) {
    Partition& partition = partitions_[number];
    if (!partition.reading) return;
    reached_[number].next_offset = std::min(offset, partition.bound);
    if (offset >= partition.bound) {
      partition.reading = false;
      --unfinished_;
    }
  }

  bool TakeHeaders(const rd_kafka_message_t& message) {
    rd_kafka_headers_t* headers = nullptr;
    const rd_kafka_resp_err_t code = rd_kafka_message_headers(&message, &headers);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR && code != RD_KAFKA_RESP_ERR__NOENT) {
      fault_ = {.code = RD_KAFKA_RESP_ERR__BAD_MSG,
                .partition = message.partition,
                .offset = message.offset,
                .text = "its headers are malformed"};
      return false;
    }
    const std::size_t count = headers == nullptr ? 0 : rd_kafka_header_cnt(headers);
    for (std::size_t i = 0; i < count; ++i) {
      const char* key = nullptr;
      const void* value = nullptr;
      std::size_t size = 0;
      rd_kafka_header_get_all(headers, i, &key, &value, &size);
      headers_.push_back({.key = key, .value = Bytes(value, size)});
    }
    header_counts_.push_back(count);
    return true;
  }

  /// Only once `headers_` has stopped growing can the records point into it.
  void AttachHeaders() {
    std::span<const RecordHeader> rest = headers_;
    for (std::size_t i = 0; i < header_counts_.size(); ++i) {
      records_[i].headers = rest.first(header_counts_[i]);
      rest = rest.subspan(header_counts_[i]);
    }
  }

  void NoteRetry(const Fault& fault) {
    context_.progress.NoteFailedFetch(
        fmt::format("{} cannot serve partition {} of topic '{}': {}", context_.cluster.name(),
                    fault.partition, Printable(context_.spec.topic), rd_kafka_err2str(fault.code)));
  }

  /// Fails if the fault ends the run. Otherwise reading starts again from what was accepted, so
  /// that nothing is skipped, whatever librdkafka made of the fault.
  Status Recover(const Fault& fault) {
    if (MeansUnreadableBatch(fault.code)) return Unreadable(fault);
    if (fault.code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) {
      return Fail(ErrorKind::kExternal, "kafka-denied",
                  fmt::format("{} denies reading topic '{}'", context_.cluster.name(),
                              Printable(context_.spec.topic)),
                  "grant this user Read on it");
    }
    if (Status status = CheckContinuity(fault);
        !status && status.error().kind == ErrorKind::kInvalid) {
      return status;
    }
    NoteRetry(fault);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    partitions_.clear();
    return {};
  }

  [[nodiscard]] std::unexpected<Error> Unreadable(const Fault& fault) const {
    return Fail(ErrorKind::kExternal, "kafka-corrupt",
                fmt::format("cannot read the batch at {}: {}", Place(fault.partition, fault.offset),
                            fault.text),
                fmt::format("move the partition's leader to a sound replica; or give the batch up "
                            "with `weir reset FILE --to {}:OFFSET`, naming the offset after it",
                            fault.partition));
  }

  /// Asks the brokers why the position might not be found.
  [[nodiscard]] Status CheckContinuity(const Fault& fault) const {
    const Patience patience(std::chrono::seconds(3));
    const TopicPosition position = context_.progress.position();
    WEIR_ASSIGN(const Topic topic, context_.cluster.Describe(patience));
    WEIR_TRY(CheckIdentity(position, topic));
    WEIR_ASSIGN(const Extent extent, context_.cluster.Measure(topic, patience));
    WEIR_TRY(CheckRetained(position, extent));
    if (const auto cut = TruncationPoint(fault.text); cut && fault.partition < topic.partitions) {
      const std::int64_t resume = std::max(*cut, extent.first[fault.partition]);
      return Truncated(position, {{fault.partition, resume}});
    }
    if (const SomeOffsets ends = EndsBefore(position, extent); !ends.empty()) {
      return Truncated(position, ends);
    }
    return {};
  }

  ReaderContext context_;
  int index_;
  /// Null until there is a partition to read.
  std::unique_ptr<Consumer> consumer_;
  /// By number, those of other readers too.
  std::vector<Partition> partitions_;
  int unfinished_ = 0;
  bool ended_ = false;
  std::optional<Fault> fault_;

  // The current chunk.
  std::vector<Record> records_;
  std::vector<RecordHeader> headers_;
  std::vector<std::size_t> header_counts_;
  /// Where partitions stand once all of it is accepted, if that is known to be past its records.
  PartitionPositions reached_;
};

}  // namespace

std::unique_ptr<Reader> MakeReader(const ReaderContext& context, int index) {
  return std::make_unique<KafkaReader>(context, index);
}

}  // namespace weir::kafka
