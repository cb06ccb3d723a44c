#include "weir/deploy/subprocess.h"

#include <gtest/gtest.h>

#include <chrono>
#include <csignal>
#include <string>

namespace weir::deploy {
namespace {

constexpr std::chrono::seconds kPatience(60);

TEST(Subprocess, PassesMoreThanAPipeHolds) {
  const std::string input = std::string(3'000'000, 'x') + "end";
  const auto finished = RunSubprocess({"cat"}, input, kPatience);
  ASSERT_TRUE(finished);
  EXPECT_EQ(finished->status, 0);
  EXPECT_TRUE(finished->output == input);
}

TEST(Subprocess, NoShellReadsItsArguments) {
  const auto finished = RunSubprocess({"printf", "[%s]", "a b", "$HOME;*", ""}, "", kPatience);
  ASSERT_TRUE(finished);
  EXPECT_EQ(finished->output, "[a b][$HOME;*][]");
}

TEST(Subprocess, KeepsErrorsApart) {
  const auto finished = RunSubprocess({"sh", "-c", "echo a; echo b >&2; exit 7"}, "", kPatience);
  ASSERT_TRUE(finished);
  EXPECT_EQ(finished->status, 7);
  EXPECT_EQ(finished->output, "a\n");
  EXPECT_EQ(finished->errors, "b\n");
}

TEST(Subprocess, ASignalIsNoSuccess) {
  const auto finished = RunSubprocess({"sh", "-c", "kill -TERM $$"}, "", kPatience);
  ASSERT_TRUE(finished);
  EXPECT_EQ(finished->status, 128 + SIGTERM);
}

TEST(Subprocess, EndsAProgramThatHangs) {
  const auto finished = RunSubprocess({"sleep", "3600"}, "", std::chrono::milliseconds(20));
  ASSERT_FALSE(finished);
  EXPECT_EQ(finished.error(), std::errc::timed_out);
}

TEST(Subprocess, SaysThatAProgramIsMissing) {
  const auto finished = RunSubprocess({"weir-has-no-such-program"}, "", kPatience);
  ASSERT_FALSE(finished);
  EXPECT_EQ(finished.error(), std::errc::no_such_file_or_directory);
}

}  // namespace
}  // namespace weir::deploy
