#include "weir/model/flink_operator.h"

#include <gtest/gtest.h>

namespace weir {
namespace {

// From Python's mmh3. Tables hold these, so they must never change.
TEST(FlinkOperatorId, IsMurmur3OfTheOperatorsName) {
  EXPECT_EQ(FlinkOperatorId(""), "de44410fc4ff6b73f2147b7d3ed38110");
  EXPECT_EQ(FlinkOperatorId("a"), "29577a3014f345b223c6a5072e497978");
  EXPECT_EQ(FlinkOperatorId("abcd"), "2c99ddc2b11ac71d1f75f7957fc9ab5c");
  EXPECT_EQ(FlinkOperatorId("test.events/land"), "67df4607fccb95160a4e862c37e03e03");
  EXPECT_EQ(FlinkOperatorId("commerce.order_items/ingest-order-items"),
            "a6c40827c95512243f34f6453391d910");
}

}  // namespace
}  // namespace weir
