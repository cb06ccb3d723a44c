#include "weir/deploy/allow_list_hosts.h"

#include <gtest/gtest.h>

#include <optional>

namespace weir::deploy {
namespace {

TEST(HostOf, TakesItFromAUrlOrABroker) {
  EXPECT_EQ(HostOf("https://Catalog.Example.com:8181/v1?x=a@b"), "catalog.example.com");
  EXPECT_EQ(HostOf("http://[::1]:8181"), "::1");
  EXPECT_EQ(HostOf("broker_1:9092"), "broker_1");
  EXPECT_EQ(HostOf("SASL_SSL://broker:9092"), "broker");
  EXPECT_EQ(HostOf("broker"), "broker");
}

TEST(HostOf, RefusesWhatClientsReadDifferently) {
  for (const char* address :
       {"https://example.com@other.test/", R"(https://other.test\.example.com/)",
        "https://other.test#.example.com", "https://other.test?.example.com",
        "https://other.test%2f.example.com", "other.test/.example.com", "a.test b.example.com",
        "example.com\n", "https://", ""}) {
    EXPECT_EQ(HostOf(address), std::nullopt) << address;
  }
}

TEST(IsWithin, MatchesWholeLabels) {
  EXPECT_TRUE(IsWithin("example.com", "example.com"));
  EXPECT_TRUE(IsWithin("a.b.example.com", "example.com"));
  EXPECT_FALSE(IsWithin("evil-example.com", "example.com"));
  EXPECT_FALSE(IsWithin("example.com.evil.test", "example.com"));
  EXPECT_FALSE(IsWithin("example.com", "a.example.com"));
}

TEST(IsWithin, AnIpAddressHasNoParent) {
  EXPECT_TRUE(IsWithin("127.0.0.1", "127.0.0.1"));
  EXPECT_FALSE(IsWithin("127.0.0.1", "0.1"));
  EXPECT_FALSE(IsWithin("::ffff:127.0.0.1", "0.0.1"));
}

}  // namespace
}  // namespace weir::deploy
