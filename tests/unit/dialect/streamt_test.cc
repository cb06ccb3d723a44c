#include <gmock/gmock.h>

#include <set>
#include <string>

#include "support/temp_folder.h"
#include "weir/base/text.h"
#include "weir/dialect/streamt/grammar.h"
#include "weir/dialect/streamt/project.h"
#include "weir/dialect/streamt/variables.h"

namespace weir::streamt {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

TEST(StreamtGrammar, NamesOnlyShapesThatExist) {
  const std::set<std::string_view> words = {"required", "nullable", "list",   "map",
                                            "of",       "or",       "text",   "filled",
                                            "flag",     "integer",  "number", "anything"};
  ASSERT_TRUE(Grammar()["project_file"].is_object());
  for (const Node& shape : Grammar().members()) {
    EXPECT_FALSE(words.contains(shape.key)) << shape.key;
    for (const Node& key : shape.members()) {
      for (const std::string_view word : Split(key.text, ' ')) {
        EXPECT_TRUE(words.contains(word) || Grammar()[word].exists()) << shape.key << ": " << word;
      }
    }
  }
}

TEST(StreamtDotenv, ReadsQuotesCommentsAndExports) {
  const Dotenv dotenv = ParseDotenv(
      "# A comment\n"
      "\n"
      "export A = one two # and a comment\r\n"
      "B=x#y\n"
      "C='it\\'s # \\n'\n"
      "D=\"two\nE=lines\\t\\\"\" # comment\n"
      "'F'=\n"
      "G\n"
      "H=${B}/${WEIR_TEST_UNSET:-z}/${WEIR_TEST_UNSET}");
  EXPECT_THAT(dotenv.values,
              ElementsAre(Pair("A", "one two"), Pair("B", "x#y"), Pair("C", "it's # \\n"),
                          Pair("D", "two\nE=lines\t\""), Pair("F", ""), Pair("H", "x#y/z/")));
  EXPECT_THAT(dotenv.skipped_lines, IsEmpty());
}

TEST(StreamtDotenv, SkipsABrokenLineAndGoesOn) {
  const Dotenv dotenv = ParseDotenv("A=1\n\ntwo words\nB='open\nC=\"x\" y\n=3\nD=4\n");
  EXPECT_THAT(dotenv.values, ElementsAre(Pair("A", "1"), Pair("D", "4")));
  EXPECT_THAT(dotenv.skipped_lines, ElementsAre(3, 4, 5, 6));
}

TEST(StreamtDotenv, AValueThatDoublesStaysSmall) {
  std::string text = "A=xx\n";
  for (int line = 0; line < 100; ++line) text += "A=${A}${A}\n";
  EXPECT_LT(ParseDotenv(text).values.at("A").size(), 10'000U);
}

TEST(StreamtVariables, ExpandOnceAndOnlyInBraces) {
  const Expansion expansion = ExpandVariables(
      "${WEIR_A} ${WEIR_A:-no} ${WEIR_B:-h:1} [${WEIR_B:-}] $WEIR_A ${WEIR_A:x} ${1} ${WEIR_C}",
      {{"WEIR_A", "${WEIR_B}"}});
  EXPECT_EQ(expansion.text, "${WEIR_B} ${WEIR_B} h:1 [] $WEIR_A ${WEIR_A:x} ${1} ");
  EXPECT_THAT(expansion.unset, ElementsAre("WEIR_C"));
}

TEST(StreamtProject, DatasetsAndColumnsKnowTheirPlace) {
  const TempFolder folder;
  folder.Write("stream_project.yml",
               "project: {name: shop}\nruntime: {kafka: {bootstrap_servers: a}}\n");
  const std::string file =
      folder.Write("models/paid.yml", "models:\n  - name: paid\n    columns:\n      - name: id\n");
  Diagnostics diagnostics;
  const auto project = LoadProject(folder.path(), std::nullopt, diagnostics);
  ASSERT_TRUE(project);
  EXPECT_EQ(project->version, std::nullopt);
  EXPECT_EQ(ToString(project->datasets.at(0).location), file + ":2:11");
  EXPECT_EQ(ToString(project->datasets.at(0).columns.at(0).location), file + ":4:15");
}

}  // namespace
}  // namespace weir::streamt
