#include "weir/base/text.h"

#include <gtest/gtest.h>

#include "weir/base/secrets.h"

namespace weir {
namespace {

TEST(Printable, EscapesWhatATerminalWouldActOn) {
  EXPECT_EQ(Printable("a\x1b[2J\n"), "a\\x1b[2J\\n");
  EXPECT_EQ(Printable("\xc2\x9b"), "\\xc2\\x9b");
  EXPECT_EQ(Printable("caf\xe9"), "caf\\xe9");
  EXPECT_EQ(Printable("\xed\xa0\x80"), "\\xed\\xa0\\x80");
}

TEST(Printable, ShortensByCharacters) {
  EXPECT_EQ(Printable("héllo", 2), "hé...");
  EXPECT_EQ(Printable("héllo", 5), "héllo");
}

TEST(DidYouMean, FindsOnlyNearNames) {
  const std::vector<std::string> names = {"customer", "items", "id"};
  EXPECT_EQ(DidYouMean("custmoer", names), "did you mean 'customer'?");
  EXPECT_EQ(DidYouMean("ID", names), "did you mean 'id'?");
  EXPECT_EQ(DidYouMean("price", names), "");
}

TEST(Counted, GroupsDigitsAndAgrees) {
  EXPECT_EQ(Counted(1, "row"), "1 row");
  EXPECT_EQ(Counted(1234567, "row"), "1,234,567 rows");
  EXPECT_EQ(WithCommas(-1000), "-1,000");
}

TEST(MaskSecrets, MasksTheLongestFirst) {
  RegisterSecret("hunter");
  RegisterSecret("hunter2-long");
  EXPECT_EQ(MaskSecrets("a hunter2-long b hunter"), "a *** b ***");
  EXPECT_TRUE(NamesSecret("sasl.password"));
  EXPECT_FALSE(NamesSecret("sasl.username"));
}

TEST(MaskSecrets, ForgetsOnlyPassingSecretsThatAreNoLongerGiven) {
  RegisterSecret("lasting");
  RegisterPassingSecret("lasting");
  RegisterPassingSecret("stale");
  for (int number = 1000; number < 2000; ++number) {
    RegisterPassingSecret("repeated");
    RegisterPassingSecret("token" + std::to_string(number));
  }
  EXPECT_EQ(MaskSecrets("lasting stale repeated token1999"), "*** stale *** ***");
}

}  // namespace
}  // namespace weir
