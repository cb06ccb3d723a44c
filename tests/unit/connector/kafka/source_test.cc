// The reader's side of the Source contract, and faults that one real broker cannot be made to show.
// librdkafka's mock cluster runs in this process, on the loopback address.

#include "weir/connector/kafka/source.h"

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "support/matchers.h"
#include "weir/connector/kafka/client.h"
#include "weir/connector/kafka/cluster.h"
#include "weir/connector/kafka/continuity.h"

namespace weir::kafka {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::int16_t kFetchRequest = 1;
constexpr std::int16_t kOffsetFetchRequest = 9;

class KafkaSourceTest : public testing::Test {
 protected:
  KafkaSourceTest() {
    rd_kafka_mock_topic_create(mock_.get(), "orders", 2, 1);
    rd_kafka_mock_partition_set_leader(mock_.get(), "orders", 0, 1);
    rd_kafka_mock_partition_set_leader(mock_.get(), "orders", 1, 1);
    spec_ = {.bootstrap_servers = rd_kafka_mock_cluster_bootstraps(mock_.get()), .topic = "orders"};
  }

  void Produce(std::int32_t partition, int count, std::string value = "{}") const {
    const auto producer =
        Client::Make(RD_KAFKA_PRODUCER, {.bootstrap_servers = spec_.bootstrap_servers}).value();
    const Handle<rd_kafka_topic_t, rd_kafka_topic_destroy> topic(
        rd_kafka_topic_new(producer->handle(), "orders", nullptr));
    for (int i = 0; i < count; ++i) {
      rd_kafka_produce(topic.get(), partition, 0, value.data(), value.size(), nullptr, 0, nullptr);
    }
    ASSERT_EQ(rd_kafka_flush(producer->handle(), 60'000), RD_KAFKA_RESP_ERR_NO_ERROR);
  }

  void Open(const SourceOptions& options, int reader = 0) {
    source_ = OpenKafkaSource(spec_, options).value();
    source_->Resume({}, {}).value();
    reader_ = source_->NewReader(reader).value();
  }

  /// Reads and accepts until `done`, the last chunk or an error.
  Status ReadUntil(const std::function<bool()>& done) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    for (bool last = false; !last && !done();) {
      if (std::chrono::steady_clock::now() > deadline) {
        return Fail(ErrorKind::kUnavailable, "timeout", "waited in vain");
      }
      WEIR_ASSIGN(const Chunk chunk, reader_->Read());
      last = chunk.last;
      if (chunk.records.empty()) continue;
      chunk_sizes_.push_back(chunk.records.size());
      for (const Record& record : chunk.records) offsets_.push_back(record.offset);
      EXPECT_TRUE(reader_->Accept(chunk.records.size()));
    }
    return {};
  }

  Status ReadToEnd() {
    return ReadUntil([] { return false; });
  }

  [[nodiscard]] SomeOffsets Next() const { return NextOffsets(source_->positions().topics.at(0)); }
  [[nodiscard]] std::string Outage() const { return source_->health().outage; }

  void FailFetches(rd_kafka_resp_err_t code, std::size_t count) const {
    const std::vector codes(count, code);
    rd_kafka_mock_push_request_errors_array(mock_.get(), kFetchRequest, count, codes.data());
  }

  std::unique_ptr<Client> host_ = Client::Make(RD_KAFKA_PRODUCER, {}).value();
  Handle<rd_kafka_mock_cluster_t, rd_kafka_mock_cluster_destroy> mock_{
      rd_kafka_mock_cluster_new(host_->handle(), 2)};
  KafkaSourceSpec spec_;
  std::unique_ptr<Source> source_;
  std::unique_ptr<Reader> reader_;
  std::vector<std::int64_t> offsets_;
  std::vector<std::size_t> chunk_sizes_;
};

TEST_F(KafkaSourceTest, AsksAgainForAGroupWhoseCoordinatorHasMoved) {
  spec_.group_id = "shop";
  const Cluster cluster = Cluster::Make(spec_).value();
  const Topic topic{.name = "orders", .partitions = 2};
  const Patience patience(std::chrono::minutes(1));
  ASSERT_THAT(cluster.PublishOffsets({{1, 7}}, patience), IsOk());
  const std::array errors = {RD_KAFKA_RESP_ERR_NOT_COORDINATOR,
                             RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE};
  rd_kafka_mock_push_request_errors_array(mock_.get(), kOffsetFetchRequest, errors.size(),
                                          errors.data());
  const Result<GroupOffsets> found = cluster.ReadGroupOffsets(topic, patience);
  ASSERT_THAT(found, IsOk());
  EXPECT_EQ(found->ours, (SomeOffsets{{1, 7}}));
}

TEST_F(KafkaSourceTest, NeedsBrokers) {
  EXPECT_THAT(OpenKafkaSource({.topic = "orders"}, {}), FailsWith("kafka-no-brokers", "orders"));
}

TEST_F(KafkaSourceTest, NamesATopicThatIsDenied) {
  rd_kafka_mock_topic_set_error(mock_.get(), "orders",
                                RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED);
  EXPECT_THAT(OpenKafkaSource(spec_, {}), FailsWith("kafka-denied", "topic 'orders'"));
}

TEST_F(KafkaSourceTest, NamesATopicThatMayBeDescribedButNotRead) {
  Produce(0, 1);
  FailFetches(RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED, 10);
  Open({.until_end = true});
  EXPECT_THAT(ReadToEnd(), FailsWith("kafka-denied", "topic 'orders'"));
}

TEST_F(KafkaSourceTest, TakesNothingBeyondTheEndThatItSaw) {
  Produce(0, 3);
  Open({.until_end = true});
  Produce(0, 2);
  Produce(1, 2);
  EXPECT_EQ(source_->health().lag_records, 3);
  ASSERT_THAT(ReadToEnd(), IsOk());
  EXPECT_THAT(offsets_, ElementsAre(0, 1, 2));
  EXPECT_EQ(Next(), (SomeOffsets{{0, 3}, {1, 0}}));
  EXPECT_EQ(source_->health().lag_records, 0);
}

TEST_F(KafkaSourceTest, StaysBeforeARecordThatWasNotAccepted) {
  Produce(0, 3);
  Open({.until_end = true});
  Chunk chunk;
  while (chunk.records.empty()) chunk = reader_->Read().value();
  EXPECT_EQ(reader_->Locate(0), "orders partition 0 offset 0");
  const std::int64_t refused = chunk.records.back().offset;
  EXPECT_TRUE(reader_->Accept(chunk.records.size() - 1));
  ASSERT_THAT(ReadToEnd(), IsOk());
  EXPECT_EQ(Next(), (SomeOffsets{{0, refused}, {1, 0}}));
}

TEST_F(KafkaSourceTest, GivesAReaderOnlyItsOwnPartitions) {
  Produce(0, 3);
  Produce(1, 2);
  Open({.readers = 2, .until_end = true}, 1);
  ASSERT_THAT(ReadToEnd(), IsOk());
  EXPECT_EQ(Next(), (SomeOffsets{{0, 0}, {1, 2}}));
}

TEST_F(KafkaSourceTest, BoundsAChunkByItsBytes) {
  Produce(0, 40, std::string(kChunkBytes / 10, 'x'));
  Open({.until_end = true});
  ASSERT_THAT(ReadToEnd(), IsOk());
  EXPECT_EQ(offsets_.size(), 40);
  EXPECT_THAT(chunk_sizes_, Each(testing::Le(11)));
}

TEST_F(KafkaSourceTest, WaitsOutAPartitionWithNoLeader) {
  Open({});
  const Positions idle = source_->positions();
  rd_kafka_mock_partition_set_leader(mock_.get(), "orders", 1, -1);
  ASSERT_THAT(ReadUntil([&] { return Outage().contains("no leader for partition 1"); }), IsOk());
  EXPECT_THAT(source_->ConfirmIdentity(), IsOk());
  rd_kafka_mock_partition_set_leader(mock_.get(), "orders", 1, 1);
  ASSERT_THAT(ReadUntil([&] { return Outage().empty(); }), IsOk());
  EXPECT_EQ(source_->positions(), idle);
}

TEST_F(KafkaSourceTest, WaitsOutFailingFetches) {
  Produce(0, 2);
  FailFetches(RD_KAFKA_RESP_ERR_UNKNOWN, 2);
  Open({.until_end = true});
  ASSERT_THAT(ReadUntil([&] { return !Outage().empty(); }), IsOk());
  EXPECT_THAT(Outage(), HasSubstr("cannot serve partition 0 of topic 'orders'"));
  ASSERT_THAT(ReadToEnd(), IsOk());
  EXPECT_THAT(offsets_, ElementsAre(0, 1));
}

TEST_F(KafkaSourceTest, SkipsNothingAfterAFalseOffsetError) {
  Produce(0, 2);
  FailFetches(RD_KAFKA_RESP_ERR_OFFSET_OUT_OF_RANGE, 1);
  Open({.until_end = true});
  ASSERT_THAT(ReadToEnd(), IsOk());
  EXPECT_THAT(offsets_, ElementsAre(0, 1));
}

TEST_F(KafkaSourceTest, ConfirmsTheTopicWhileAnyBrokerIsUp) {
  Open({});
  for (const std::int32_t broker : {1, 2}) {
    rd_kafka_mock_broker_set_down(mock_.get(), broker);
    EXPECT_THAT(ReadUntil([&] { return source_->ConfirmIdentity().has_value(); }), IsOk());
    rd_kafka_mock_broker_set_up(mock_.get(), broker);
  }
  rd_kafka_mock_broker_set_down(mock_.get(), 1);
  rd_kafka_mock_broker_set_down(mock_.get(), 2);
  const Status status = source_->ConfirmIdentity();
  ASSERT_THAT(status, FailsWith("kafka-unreachable", spec_.bootstrap_servers));
  EXPECT_EQ(status.error().kind, ErrorKind::kUnavailable);
}

TEST_F(KafkaSourceTest, TellsTheStartAfterAnotherPipeline) {
  Produce(0, 3);
  Open({.until_end = true});
  ASSERT_THAT(ReadToEnd(), IsOk());
  Positions others = source_->positions();
  EXPECT_EQ(source_->StartAfter(others), "0:3,1:0");
  others.topics[0].cluster_id = "elsewhere";
  EXPECT_EQ(source_->StartAfter(others), std::nullopt);
}

}  // namespace
}  // namespace weir::kafka
