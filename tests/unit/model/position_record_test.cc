#include "weir/model/position_record.h"

#include <gtest/gtest.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "support/matchers.h"

namespace weir {
namespace {

nlohmann::json Version1() {
  return nlohmann::json::parse(std::ifstream("tests/fixtures/position-record-v1.json"));
}

TEST(PositionRecord, Version1OpensWhole) {
  const PositionRecord expected{
      .pipeline = "shop.orders/land",
      .commit = "0b6f3c1e-52a4-4d0c-9a57-3e1f7c2d8b90",
      .sequence = 7,
      .positions = {
          .topics = {{.cluster_id = "q1Sh-9_ISia_zwGINzRvyQ",
                      .topic = "orders",
                      .topic_id = "3Vb0d1cXQ0m7yJ2m8o4tPw",
                      .partitions = {{0, {9007199254740993, 4}}, {1, {0, std::nullopt}}}}},
          .files = {{"/data/café.jsonl", {3, 120, "99aa06d3014798d86001c324468d497f", true}}}}};
  EXPECT_EQ(ReadPositionRecord(Version1(), "a test"), expected);
  EXPECT_EQ(ToJson(expected), Version1());
}

TEST(PositionRecord, FlussTablesOfVersion1OpenWhole) {
  const auto stored =
      nlohmann::json::parse(std::ifstream("tests/fixtures/position-record-v1-fluss.json"));
  const FlussPosition orders{
      .database = "shop",
      .table = "orders",
      .table_id = 12,
      .created_millis = 1772366400000,
      .partitions = {{kNoPartition, {.next_offsets = {{0, 9007199254740993}, {1, 0}}}}}};
  const FlussPosition visits{
      .database = "shop",
      .table = "visits",
      .created_millis = 1772366400001,
      .partitions = {{4, {.name = "eu$2026", .next_offsets = {{0, 7}}, .behind = true}}}};
  const PositionRecord expected{.pipeline = "orders",
                                .commit = "6c1d0a52-7f0e-4b57-8f43-0d9a6e2b1c34",
                                .sequence = 3,
                                .positions = {.fluss_tables = {orders, visits}}};
  EXPECT_EQ(ReadPositionRecord(stored, "a test"), expected);
  EXPECT_EQ(ToJson(expected), stored);
}

TEST(PositionRecord, WhatALaterReleaseWroteIsRefused) {
  nlohmann::json later = Version1();
  later["sources"][0]["kind"] = "pulsar";
  EXPECT_THAT(ReadPositionRecord(later, "a test"), FailsWith("positions-version", "pulsar"));
  later["version"] = 2;
  EXPECT_THAT(ReadPositionRecord(later, "a test"), FailsWith("positions-version", "version 2"));
}

TEST(PositionRecord, ADamagedOneIsRefused) {
  nlohmann::json damaged = Version1();
  damaged["sources"][0]["partitions"][0].erase("next_offset");
  EXPECT_THAT(ReadPositionRecord(damaged, "a test"), FailsWith("positions-damaged", "next_offset"));
}

TEST(PositionRecord, ANumberIsNeitherCutNorWrappedAround) {
  const auto read_with = [](const char* member, const char* number) {
    nlohmann::json record = Version1();
    record["sources"][0]["partitions"][0][member] = nlohmann::json::parse(number);
    return ReadPositionRecord(record, "a test");
  };
  for (const char* offset : {"1.5", "1e99", "9223372036854775808", "true"}) {
    EXPECT_THAT(read_with("next_offset", offset), FailsWith("positions-damaged", "number"));
  }
  EXPECT_THAT(read_with("partition", "4294967297"), FailsWith("positions-damaged", "32 bits"));
  EXPECT_EQ(read_with("next_offset", "1e3")->positions.topics[0].partitions[0].next_offset, 1000);
}

TEST(PositionRecord, AnotherOwnerFences) {
  EXPECT_THAT(CheckOwner({.owner = "flink"}, "a test"), FailsWith("positions-owned", "flink"));
  EXPECT_THAT(CheckOwner({}, "a test"), IsOk());
}

}  // namespace
}  // namespace weir
