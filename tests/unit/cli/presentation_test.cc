#include <gtest/gtest.h>

#include <chrono>
#include <new>
#include <stdexcept>
#include <system_error>
#include <vector>

#include "support/matchers.h"
#include "weir/base/inert.h"
#include "weir/base/secrets.h"
#include "weir/cli/exceptions.h"
#include "weir/cli/presentation/diagnostics.h"
#include "weir/cli/presentation/progress.h"
#include "weir/cli/presentation/table.h"

namespace weir::cli {
namespace {

using namespace std::chrono_literals;

TEST(Table, AlignsByWhatATerminalShows) {
  Table table({{.heading = "name"}, {.heading = "n", .align_right = true}});
  table.AddRow({"日本語", "1"});
  table.AddRow({"é", "250"});
  EXPECT_EQ(table.Render(),
            "name      n\n"
            "------  ---\n"
            "日本語    1\n"
            "é       250\n");
}

TEST(Diagnostic, IsSafeToPrintInBothForms) {
  RegisterSecret("se\"cret\n");
  const Diagnostic diagnostic = {.code = "usage", .message = "se\"cret\n \x1b\xff", .hint = "do"};
  EXPECT_EQ(FormatDiagnostic(diagnostic, /*colour=*/false),
            "weir: error[usage]: *** \\x1b\\xff\n  hint: do\n");
  EXPECT_EQ(ToJson(diagnostic).text(),
            R"({"code":"usage","message":"*** \u001b�","location":null,"hint":"do"})");
}

TEST(Progress, AddsUpPipelines) {
  const Clock::time_point now = Clock::now();
  const std::vector<RunStatus> statuses = {
      {.read = {.records = 1000, .bad_records = 2}, .last_commit = now - 9s, .lag_records = 5},
      {.read = {.records = 500}, .last_commit = now - 3s, .lag_records = 1}};
  EXPECT_EQ(FormatProgress(Combine(statuses), 1200, now),
            "1,200 records/s | 1,500 read | lag 6 | 2 bad | last commit 3s ago");
}

TEST(Progress, PutsAStallFirst) {
  EXPECT_EQ(FormatProgress({.lag_bytes = 2048, .stall = "no broker answers"}, 0, Clock::now()),
            "stalled | 0 read | lag 2 KiB | 0 bad | no commit yet | no broker answers");
}

TEST(CatchExceptions, TurnsThemIntoErrors) {
  EXPECT_THAT(CatchExceptions([]() -> Status { throw std::runtime_error("a surprise"); }),
              FailsWith("internal-error", "a surprise"));
  EXPECT_THAT(CatchExceptions([]() -> Status { throw std::bad_alloc(); }),
              FailsWith("out-of-memory", "memory"));
}

TEST(CatchExceptions, DoesNotBlameWeirForAThreadThatCannotStart) {
  const auto start = []() -> Status {
    throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again));
  };
  EXPECT_THAT(CatchExceptions(start), FailsWith("out-of-memory", "no more threads"));
}

TEST(Inert, EscapesWhatActsAndKeepsTheRest) {
  EXPECT_EQ(Inert("é 日本 שלום 👩\u200d💻\t\\\n"), "é 日本 שלום 👩\u200d💻\t\\\n");
  EXPECT_EQ(Inert("\r\x1b\x7f\u009b\u2028\u202e\u202c\u2066\u2069"),
            R"(\u000d\u001b\u007f\u009b\u2028\u202e\u202c\u2066\u2069)");
  EXPECT_EQ(Inert("\x9b\xff\xe2\x80"), R"(\x9b\xff\xe2\x80)");
}

TEST(WithFileName, PassesOverAFileThatIsNamedLikeItsPlaceholder) {
  EXPECT_EQ(WithFileName("use `weir run FILE`", "`weir run FILE"),
            "use `weir run '`weir run FILE'`");
}

}  // namespace
}  // namespace weir::cli
