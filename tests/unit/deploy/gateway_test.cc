#include "weir/deploy/gateway.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "weir/deploy/gateway_cluster.h"
#include "weir/deploy/gateway_trace.h"

namespace weir::deploy {
namespace {

using testing::ElementsAre;

TEST(Causes, AreOneLineEachWithoutFramesOrSuppressedExceptions) {
  EXPECT_THAT(Causes("<Exception on server side:\n"
                     "org.example.OuterException: it failed\n"
                     "\tat org.example.A.run(A.java:1)\n"
                     "\tSuppressed: java.io.IOException: aside\n"
                     "\tCaused by: java.io.IOException: further aside\n"
                     "Caused by: org.example.B$InnerException: over\n"
                     " two lines\n"
                     "\t... 3 more\n"
                     "\n"
                     "End of exception on server side>"),
              ElementsAre("OuterException: it failed", "InnerException: over two lines"));
}

TEST(RootCause, LeavesOutWrappersAndLists) {
  EXPECT_EQ(RootCause("org.apache.flink.util.SerializedThrowable: java.io.IOException: a.b\n"),
            "IOException: a.b");
  EXPECT_EQ(RootCause("a.ParseException: Encountered \"x\".\nWas expecting one of:\n  \"(\" ...\n"),
            "ParseException: Encountered \"x\".");
  EXPECT_EQ(RootCause("Internal server error."), "Internal server error.");
  EXPECT_EQ(RootCause(""), "");
}

TEST(RootCause, IsSafeToPrint) {
  EXPECT_THAT(RootCause("a.B: \x1b[31m"), testing::Not(testing::HasSubstr("\x1b")));
  EXPECT_LT(RootCause("a.B: " + std::string(100'000, 'x')).size(), 1000U);
}

TEST(BlamesRecord, IsNotMisledByAnOutageThatTheSourceWraps) {
  const std::string wrapped =
      "java.io.IOException: Failed to deserialize consumer record due to\n"
      "\tat org.apache.flink.connector.kafka.source.reader.KafkaRecordEmitter.emitRecord(K.java)\n"
      "Caused by: ";
  EXPECT_TRUE(BlamesRecord(wrapped + "java.lang.NumberFormatException: For input string: \"x\""));
  EXPECT_FALSE(BlamesRecord(wrapped + "java.net.ConnectException: Connection refused"));
  EXPECT_FALSE(BlamesRecord("java.lang.NumberFormatException: of a table's property"));
}

TEST(ClusterUrl, IsOnlyWhatTheGatewayNames) {
  const std::string gateway = "https://gateway.test:8083/sql";
  EXPECT_EQ(ClusterUrl({}, gateway), "");
  EXPECT_EQ(ClusterUrl({{"rest.address", "a/b"}}, gateway), "");
  EXPECT_EQ(ClusterUrl({{"rest.address", "jm.test"}}, gateway), "http://jm.test:8081");
  EXPECT_EQ(ClusterUrl({{"jobmanager.rpc.address", "jm.test"},
                        {"rest.port", "9"},
                        {"security.ssl.rest.enabled", "true"}},
                       gateway),
            "https://jm.test:9");
}

TEST(ClusterUrl, TakesTheGatewaysLocalhostForItsMachine) {
  EXPECT_EQ(ClusterUrl({{"rest.address", "localhost"}}, "http://gateway.test/sql"),
            "http://gateway.test:8081");
  EXPECT_EQ(ClusterUrl({{"rest.address", "0.0.0.0"}}, "http://[::1]:8083"), "http://[::1]:8081");
}

TEST(CheckGatewayUrl, TakesHttpAndHttps) {
  EXPECT_TRUE(CheckGatewayUrl("http://gateway.test:8083/"));
  EXPECT_TRUE(CheckGatewayUrl("https://[::1]/behind/a/proxy"));
  for (const char* url : {"", "gateway.test:8083", "http://", "http:///x", "http://a:port"}) {
    EXPECT_FALSE(CheckGatewayUrl(url)) << url;
  }
}

}  // namespace
}  // namespace weir::deploy
