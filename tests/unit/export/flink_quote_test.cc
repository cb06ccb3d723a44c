#include <gtest/gtest.h>

#include <string>

#include "weir/export/flink/quote.h"

namespace weir::flink {
namespace {

TEST(FlinkQuote, DoublesItsOwnQuoteAlone) {
  EXPECT_EQ(QuoteName("a`b'c"), "`a``b'c`");
  EXPECT_EQ(QuoteText(R"(a`b'c\; --)"), R"('a`b''c\; --')");
  EXPECT_EQ(QuoteText(""), "''");
}

TEST(FlinkQuote, EscapesInUtf16WhatIsNotPrintableAscii) {
  EXPECT_EQ(QuoteText("a\n'\\"), R"(U&'a\000A''\005C')");
  EXPECT_EQ(QuoteText("é☺\U0001F600"), R"(U&'\00E9\263A\D83D\DE00')");
}

TEST(FlinkQuote, NeverEndsAHint) { EXPECT_EQ(QuoteText("a*/b"), R"(U&'a\002A/b')"); }

TEST(FlinkQuote, KnowsWhichNamesFlinkHolds) {
  EXPECT_TRUE(CanQuoteName("se`lect; é"));
  EXPECT_TRUE(CanQuoteName(std::string(256, 'a')));
  EXPECT_FALSE(CanQuoteName(std::string(257, 'a')));
  for (const char* name : {"", " ", "a\nb", "a\rb", "\xFF"}) EXPECT_FALSE(CanQuoteName(name));
}

}  // namespace
}  // namespace weir::flink
