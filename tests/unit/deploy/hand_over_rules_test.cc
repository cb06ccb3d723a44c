#include "weir/deploy/hand_over_rules.h"

#include "support/matchers.h"
#include "support/temp_folder.h"

namespace weir::deploy {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

Tenure Committed(std::int64_t rows_at, std::int64_t last) {
  return {.has_record = true,
          .flink = {.is_owner = true,
                    .last_commit = FlinkCommit{"bbbbbb00", last},
                    .last_rows = FlinkCommit{"bbbbbb00", rows_at},
                    .superseded_jobs = {"aaaaaa00"}}};
}

TEST(HandOverRules, ANewJobStartsOnlyBeforeFlinksFirstCommit) {
  EXPECT_THAT(CheckNewJob({}), IsOk());
  EXPECT_THAT(CheckNewJob({.has_record = true, .flink = {.is_owner = true}}), IsOk());
  EXPECT_THAT(CheckNewJob(Committed(7, 7)), FailsWith("savepoint-needed", "checkpoint 7"));
  EXPECT_THAT(CheckNewJob({.flink = {.last_commit = FlinkCommit()}}),
              FailsWith("savepoint-needed", "expired"));
}

TEST(HandOverRules, AJobInAClusterGoesOnOnlyIfFlinkHasThePipeline) {
  EXPECT_THAT(CheckExistingJob(Committed(7, 7)), IsOk());
  EXPECT_THAT(CheckExistingJob({.has_record = true}), FailsWith("flink-job-stale", "repeat"));
  EXPECT_THAT(CheckExistingJob({}), FailsWith("flink-job-stale", "committed nothing"));
}

TEST(HandOverRules, ASavepointMustHaveTheLastRows) {
  EXPECT_EQ(CheckRestoredJob(Committed(7, 17), {.checkpoint = 7}), "");
  EXPECT_EQ(CheckRestoredJob(Committed(7, 17), {.checkpoint = 30}), "");
  EXPECT_THAT(CheckRestoredJob(Committed(7, 17), {.checkpoint = 6}),
              FailsWith("savepoint-unfit", "it is checkpoint 6"));
  EXPECT_THAT(CheckRestoredJob(Committed(7, 17), {.job_prefix = "aaaaaa", .checkpoint = 30}),
              FailsWith("savepoint-unfit", "has gone on"));
  EXPECT_THAT(CheckRestoredJob(Committed(7, kEndOfInput), {.checkpoint = 7}),
              FailsWith("savepoint-unfit", "end of its input"));
  EXPECT_THAT(CheckRestoredJob({.has_record = true}, {.checkpoint = 7}),
              FailsWith("savepoint-unfit", "weir has written"));
}

TEST(HandOverRules, WhatCannotBeComparedIsAWarning) {
  EXPECT_THAT(CheckRestoredJob(Committed(7, 7), {.obstacle = "denied"}).value(),
              HasSubstr("denied"));
  EXPECT_THAT(CheckRestoredJob({}, {.checkpoint = 7}).value(), HasSubstr("no commit"));
}

TEST(HandOverRules, ACommitThatFlinkCannotFindIsAWarning) {
  Tenure tenure = Committed(7, 7);
  tenure.flink.is_cut_off = true;
  EXPECT_THAT(CheckRestoredJob(tenure, {.checkpoint = 7}).value(), HasSubstr("again"));
}

TEST(Savepoint, FlinksNamesTellTheJobAndTheCheckpoint) {
  const std::string job(32, 'a');
  for (const char* end : {"", "/", "/_metadata"}) {
    const Savepoint checkpoint = SavepointNamed("s3://b/" + job + "/chk-12" + end);
    EXPECT_EQ(checkpoint.job_prefix, job);
    EXPECT_EQ(checkpoint.checkpoint, 12);
    EXPECT_EQ(SavepointNamed("/s/savepoint-0a1b2c-123456789abc"s + end).job_prefix, "0a1b2c");
  }
  for (const char* path : {"", "/", "chk-", "chk-1x", "savepoint-monday", "chk-3/copy"}) {
    EXPECT_EQ(SavepointNamed(path).checkpoint, std::nullopt) << path;
    EXPECT_EQ(SavepointNamed(path).job_prefix, "") << path;
  }
}

TEST(Savepoint, ItsMetadataTellsTheCheckpoint) {
  TempFolder folder;
  const auto store = MakeFileStore();
  folder.Write("good/_metadata", "\x49\x60\x67\x2d\0\0\0\x06\0\0\0\0\0\0\x01\xff and more"s);
  folder.Write("short/_metadata", "\x49\x60\x67\x2d");
  folder.Write("other/_metadata", "PAR1, as a folder of Parquet files may have");
  EXPECT_EQ(InspectSavepoint(folder / "good", *store).value().checkpoint, 511);
  EXPECT_EQ(InspectSavepoint(folder / "good/_metadata", *store).value().checkpoint, 511);
  EXPECT_THAT(InspectSavepoint(folder / "short", *store), FailsWith("savepoint-unfit", "Flink's"));
  EXPECT_THAT(InspectSavepoint(folder / "other", *store), FailsWith("savepoint-unfit", "Flink's"));
  EXPECT_THAT(InspectSavepoint(folder / "gone", *store).value().obstacle, HasSubstr("_metadata"));
  EXPECT_THAT(InspectSavepoint("hdfs:///s", *store).value().obstacle, HasSubstr("hdfs"));
}

}  // namespace
}  // namespace weir::deploy
