#include "weir/connector/iceberg/flink_history.h"

#include "support/matchers.h"
#include "weir/connector/iceberg/stored_record.h"
#include "weir/iceberg/upkeep/expiry.h"
#include "weir/model/flink_operator.h"
#include "weir/storage/local.h"

namespace weir {
namespace {

using testing::ElementsAre;

constexpr const char* kPipeline = "shop.orders/land";

/// A snapshot's id is its sequence number.
class FlinkHistoryTest : public testing::Test {
 protected:
  void Add(iceberg::Properties summary = {}) {
    const std::int64_t id = ++table_.last_sequence;
    table_.snapshots[id] = {.id = id,
                            .parent_id = table_.current_snapshot_id,
                            .sequence = id,
                            .summary = std::move(summary)};
    table_.current_snapshot_id = table_.refs["main"].snapshot_id = id;
  }

  void AddRecord(std::string_view owner) {
    Add();
    standing_.record = {.sequence = table_.last_sequence, .owner = std::string(owner)};
    table_.properties[PositionsKey(kPipeline)] = "{}";
  }

  void AddFlinks(const std::string& job, int checkpoint, int files, const char* of = kPipeline) {
    Add({{"flink.job-id", job},
         {"flink.operator-id", FlinkOperatorId(of)},
         {"flink.max-committed-checkpoint-id", std::to_string(checkpoint)},
         {"added-data-files", std::to_string(files)}});
  }

  void ExpireBelow(std::int64_t id) {
    std::erase_if(table_.snapshots, [&](const auto& entry) { return entry.first < id; });
  }

  FlinkHistory Read() { return ReadFlinkHistory(table_, kPipeline, standing_); }

  iceberg::TableMetadata table_;
  Standing standing_;
};

TEST_F(FlinkHistoryTest, OnlyThePipelinesOwnJobCountsAndNeedsNoRecord) {
  AddFlinks("a", 1, 1, "another");
  EXPECT_FALSE(Read().has_pipeline());
  AddFlinks("b", 2, 1);
  EXPECT_THAT(CheckNotFlinks(Read(), kPipeline, "t"), FailsWith("positions-owned", "checkpoint 2"));
}

TEST_F(FlinkHistoryTest, AResetAccountsForEarlierCommitsOnly) {
  AddFlinks("a", 5, 1);
  AddRecord(kNativeOwner);
  EXPECT_FALSE(Read().has_pipeline());
  EXPECT_THAT(Read().superseded_jobs, ElementsAre("a"));
  AddFlinks("a", 6, 0);
  EXPECT_TRUE(Read().has_pipeline());
}

TEST_F(FlinkHistoryTest, AnEmptyCommitLandsNoRowsUnlessExpiryHidesThem) {
  AddRecord(kFlinkOwner);
  AddFlinks("a", 10, 0);
  EXPECT_FALSE(Read().last_rows);
  AddFlinks("a", 11, 1);
  AddFlinks("b", 21, 0);
  AddFlinks("b", 31, 0);
  EXPECT_EQ(Read().last_commit.value().checkpoint, 31);
  EXPECT_EQ(Read().last_rows.value().checkpoint, 11);
  EXPECT_TRUE(Read().superseded_jobs.empty());
  ExpireBelow(4);
  EXPECT_EQ(Read().last_rows.value().checkpoint, 21);
}

TEST_F(FlinkHistoryTest, RowsOfALaterJobSupersedeAnEarlierOne) {
  AddFlinks("a", 1, 1);
  AddFlinks("b", 2, 1);
  AddFlinks("b", 3, 1);
  EXPECT_THAT(Read().superseded_jobs, ElementsAre("a"));
}

TEST_F(FlinkHistoryTest, ACommitThatWasRolledBackDoesNotCount) {
  AddRecord(kFlinkOwner);
  AddFlinks("a", 1, 1);
  table_.current_snapshot_id = 1;
  Add();
  EXPECT_FALSE(Read().last_commit);
}

TEST_F(FlinkHistoryTest, AGapAfterTheHandOverMayHideACommit) {
  AddRecord(kFlinkOwner);
  Add();
  Add();
  ExpireBelow(2);
  EXPECT_FALSE(Read().last_commit);
  ExpireBelow(3);
  EXPECT_EQ(Read().last_commit.value().job_id, "");
  standing_.record.value().owner = kNativeOwner;
  EXPECT_FALSE(Read().has_pipeline());
}

TEST_F(FlinkHistoryTest, ExpiryKeepsTheNewestAtAnyAgeBehindAnotherJobs) {
  constexpr std::int64_t kYearMillis = 365L * 24 * 60 * 60 * 1000;
  AddRecord(kFlinkOwner);
  AddFlinks("a", 1, 1);
  AddFlinks("a", 2, 1);
  Add();
  AddFlinks("b", 9, 1, "another");
  EXPECT_FALSE(Read().is_cut_off);
  const iceberg::Expiry expiry =
      iceberg::PlanExpiry(table_, {.min_snapshots = 1}, kYearMillis, NewestFlinkSnapshots(table_));
  for (const iceberg::Snapshot& snapshot : expiry.snapshots) table_.snapshots.erase(snapshot.id);
  EXPECT_EQ(table_.snapshots.size(), 2);
  EXPECT_EQ(Read().last_commit.value().checkpoint, 2);
  EXPECT_TRUE(Read().is_cut_off);
}

// The fixture is a stored format. It must never change.
TEST_F(FlinkHistoryTest, AHandedOverRecordOfVersion1HidesNoCommit) {
  AddFlinks("a", 1, 1);
  Add();
  AddFlinks("b", 7, 1);
  Add({{PositionsKey(kPipeline), ReadFile("tests/fixtures/iceberg-handed-over-v1.json").value()}});
  standing_ = FindStanding({.metadata = table_}, kPipeline, "t").value();
  EXPECT_EQ(standing_.record.value().positions.topics.at(0).partitions.at(0).next_offset, 20);
  EXPECT_TRUE(Read().is_owner);
  EXPECT_EQ(Read().last_commit.value().checkpoint, 7);
  EXPECT_THAT(Read().superseded_jobs, ElementsAre("a"));
}

}  // namespace
}  // namespace weir
