#include "weir/cli/arguments.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <variant>
#include <vector>

#include "support/matchers.h"
#include "weir/base/secrets.h"
#include "weir/cli/commands.h"

namespace weir::cli {
namespace {

using ::testing::ElementsAre;
using Words = std::vector<std::string>;

Result<Request> Parse(const Words& words) { return ParseArguments(words); }

TEST(ParseArguments, ReadsTheSharedFlagsOnEitherSideOfTheFile) {
  const auto request = Parse({"--output",
                              "json",
                              "run",
                              "--set",
                              "a.b=[1,2]",
                              "c.yaml",
                              "--set=c['d']=e=f",
                              "--input",
                              "-",
                              "--start",
                              "0:5,1:7",
                              "--bad-data",
                              "drop",
                              "--threads",
                              "3",
                              "--memory-limit",
                              "1GiB",
                              "--commit-interval=2s",
                              "--until-end",
                              "--build",
                              "b"});
  ASSERT_THAT(request, IsOk());
  const auto& invocation = std::get<Invocation>(*request);
  const Overrides& overrides = invocation.overrides;
  EXPECT_EQ(invocation.command->name, "run");
  EXPECT_THAT(invocation.files, ElementsAre("c.yaml"));
  EXPECT_TRUE(invocation.until_end);
  EXPECT_THAT(overrides.assignments, ElementsAre("a.b=[1,2]", "c['d']=e=f"));
  EXPECT_EQ(overrides.input, "-");
  EXPECT_EQ(ToString(overrides.start.value_or(Start())), "0:5,1:7");
  EXPECT_EQ(overrides.bad_data, BadData::kDrop);
  EXPECT_EQ(overrides.threads, 3);
  EXPECT_EQ(overrides.memory_limit, 1 << 30);
  EXPECT_EQ(overrides.commit_interval, std::chrono::seconds(2));
  EXPECT_EQ(overrides.build, "b");
}

TEST(ParseArguments, TakesFileNamesAsTheyAre) {
  const auto request = Parse({"validate", "[a,b]", "run", "--", "--listen"});
  ASSERT_THAT(request, IsOk());
  EXPECT_THAT(std::get<Invocation>(*request).files, ElementsAre("[a,b]", "run", "--listen"));
}

TEST(ParseArguments, NamesTheFlagWhoseValueIsWrong) {
  const std::vector<Words> cases = {{"--threads", "0"},
                                    {"--threads", "99999999999"},
                                    {"--memory-limit", "lots"},
                                    {"--start", "sometime"},
                                    {"--commit-interval", "10"},
                                    {"--bad-data", "keep"},
                                    {"--input", ""},
                                    {"--limit", "-1"},
                                    {"--format", "xml"},
                                    {"--output", "yaml"}};
  for (const Words& flag : cases) {
    EXPECT_THAT(Parse({"show", "c.yaml", flag[0], flag[1]}), FailsWith("usage", flag[0]));
  }
}

TEST(ParseArguments, WantsOneFileAndTheRequiredFlags) {
  EXPECT_THAT(Parse({}), FailsWith("usage", "a command is missing"));
  EXPECT_THAT(Parse({"--output"}), FailsWith("usage", "a command is missing"));
  EXPECT_THAT(Parse({"run"}), FailsWith("usage", "FILE is missing"));
  EXPECT_THAT(Parse({"run", "a", "b"}), FailsWith("usage", "takes one FILE"));
  EXPECT_THAT(Parse({"reset", "a"}), FailsWith("usage", "--to"));
  EXPECT_THAT(Parse({"run", "a", "--limit", "3"}), FailsWith("usage", "no flag '--limit'"));
}

TEST(ParseArguments, SuggestsWhatWasMeant) {
  EXPECT_EQ(Parse({"prevew", "a"}).error().hint, "did you mean 'preview'?");
  EXPECT_EQ(Parse({"run", "a", "--treads=2"}).error().hint, "did you mean '--threads'?");
}

TEST(ParseArguments, SaysWhatFlinksCommandsNeed) {
  EXPECT_THAT(Parse({"generate", "flink", "a"}), FailsWith("usage", "--out"));
  EXPECT_THAT(Parse({"run", "a", "--engine=flink"}), FailsWith("usage", "--gateway"));
  EXPECT_THAT(Parse({"run", "a", "--engine", "native", "--log-format", "text"}), IsOk());
}

TEST(ParseArguments, ListensOnLoopbackUnlessAHostIsNamed) {
  const auto address = [](const std::string& text) {
    const auto request = Parse({"run", "a", "--listen=" + text});
    return request ? ToString(*std::get<Invocation>(*request).listen) : request.error().code;
  };
  EXPECT_EQ(address("9464"), "127.0.0.1:9464");
  EXPECT_EQ(address(":0"), "127.0.0.1:0");
  EXPECT_EQ(address("0.0.0.0:65535"), "0.0.0.0:65535");
  EXPECT_EQ(address("[::1]:80"), "[::1]:80");
  for (const char* wrong : {"host", "host:", "65536", "-1", "::1:80", "a:1,b:2", "http://a:1"}) {
    EXPECT_EQ(address(wrong), "usage") << wrong;
  }
}

TEST(ParseArguments, RegistersSecretsEvenAfterAWrongCommand) {
  ASSERT_FALSE(Parse({"rnu", "--set=p['sasl.password']=swordfish=9"}).has_value());
  EXPECT_EQ(MaskSecrets("is swordfish=9"), "is ***");
}

TEST(ReadOpening, FindsTheOutputFlagInAWrongCommandLine) {
  EXPECT_TRUE(ReadOpening(Words{"run", "--nonsense", "--output=json"}).wants_json);
  EXPECT_FALSE(ReadOpening(Words{"run", "--", "--output=json"}).wants_json);
  EXPECT_EQ(ReadOpening(Words{"--output", "json", "rnu"}).command, "rnu");
}

}  // namespace
}  // namespace weir::cli
