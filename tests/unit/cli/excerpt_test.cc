#include "weir/cli/presentation/excerpt.h"

#include <gtest/gtest.h>

#include <string>

#include "weir/base/secrets.h"

namespace weir::cli {
namespace {

Excerpt Cut(const std::string& file, int line, int column) {
  return CutExcerpt(file, line, column).value_or(Excerpt{.text = "(none)"});
}

TEST(CutExcerpt, PutsTheCaretAfterEscapesAndWideCharacters) {
  const Excerpt excerpt = Cut("first\r\n\té日: x\r\n", 2, 6);
  EXPECT_EQ(excerpt.text, "\\té日: x");
  EXPECT_EQ(excerpt.caret_indent, 7);
}

TEST(CutExcerpt, WindowsALongLine) {
  const Excerpt excerpt = Cut(std::string(5000, 'a') + "X" + std::string(5000, 'b'), 1, 5001);
  EXPECT_LT(excerpt.text.size(), 120);
  EXPECT_TRUE(excerpt.text.starts_with("...") && excerpt.text.ends_with("..."));
  EXPECT_EQ(excerpt.text.at(excerpt.caret_indent), 'X');
}

TEST(CutExcerpt, CopesWithPlacesBeyondTheText) {
  EXPECT_EQ(Cut("a: 1\n", 9, 1).text, "(none)");
  EXPECT_EQ(Cut("a: 1\n", 1, 900).caret_indent, 4);
}

TEST(CutExcerpt, LeavesOutALastLineThatMayHoldASecret) {
  RegisterSecret("from-the-environment");
  for (const char* file :
       {"\n\n  sasl.password: 'abc", "\n\n  sasl.password abc", "\n\n{\"token\":\"abc\"}",
        "\n\nAWS_SECRET_ACCESS_KEY=abc", "\n\nuri: https://me:abc@host",
        "ssl.key.pem: |\n  abc\n  abc", "\n\"password\":\n\"abc\"", "\npassword: \"ab\nc\"",
        "\n\nname: from-the-environment"}) {
    EXPECT_EQ(Cut(file, 3, 1).text, "(none)") << file;
  }
}

TEST(CutExcerpt, ShowsTheLineAfterASecret) {
  EXPECT_EQ(Cut("kafka:\n  password: abc\n  start: soon", 3, 3).text, "  start: soon");
}

}  // namespace
}  // namespace weir::cli
