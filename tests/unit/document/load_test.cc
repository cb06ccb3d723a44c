#include "weir/document/load.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "support/matchers.h"
#include "support/text_fixture.h"
#include "weir/base/secrets.h"
#include "weir/document/placeholders.h"
#include "weir/document/text_file.h"

namespace weir {
namespace {

using namespace std::string_view_literals;

Result<Node> Load(std::string_view text, const std::vector<std::string>& assignments = {},
                  const std::string& extension = ".yaml") {
  const TextFixture file(text, extension);
  WEIR_ASSIGN(const std::vector<Assignment> parsed, Assignment::ParseAll(assignments));
  WEIR_ASSIGN(const std::string read, ReadTextFile(file.path()));
  return ReadDocument(read, file.path(), parsed);
}

std::string At(const Location& location) {
  return fmt::format("{}:{}", location.line, location.column);
}

TEST(Document, KnowsWhereKeysAndValuesAre) {
  const Node root = Load("a:\n  é: \"x\"\n  list:\n    - { k: 1 }\n    - n: 2\n  none:\n").value();
  EXPECT_EQ(At(root["a"].key_location), "1:1");
  EXPECT_EQ(At(root["a"]["é"].key_location), "2:3");
  EXPECT_EQ(At(root["a"]["é"].location), "2:6");
  EXPECT_EQ(At(root["a"]["list"].children[0].location), "4:7");
  EXPECT_EQ(At(root["a"]["list"].children[0]["k"].location), "4:12");
  EXPECT_EQ(At(root["a"]["list"].children[1].location), "5:7");
  EXPECT_EQ(At(root["a"]["none"].location), "6:3");
  EXPECT_FALSE(root["a"]["b"]["c"].exists());
}

TEST(Document, ItsJsonHasOnlyNumbersThatJsonAllows) {
  EXPECT_EQ(ToJsonText(Load("[0x1F, +1, .5, 1e999, .inf, -.INF, .nan]").value()),
            R"([31,1,0.5,1e999,"Infinity","-Infinity","NaN"])");
}

TEST(Document, ResolvesScalarsByTheCoreSchemaAndKeepsTheirText) {
  const auto kinds = [](std::string_view items) {
    const Node list = Load(fmt::format("[{}]", items)).value();
    std::set<NodeKind> found;
    for (const Node& item : list.items()) found.insert(item.kind);
    return found;
  };
  EXPECT_EQ(kinds("no, on, 2026-01-01, 1_000, 1.2.3, 0b1, '1', !!str 1, tRue"),
            std::set{NodeKind::kString});
  EXPECT_EQ(kinds("007, -1, 1.10, 1e3, .5, 0x1F, 0o7, -.inf, .nan"), std::set{NodeKind::kNumber});
  EXPECT_EQ(kinds("true, FALSE"), std::set{NodeKind::kBoolean});
  EXPECT_EQ(kinds("~, null, NULL"), std::set{NodeKind::kNull});
  const Node root = Load("a: 1.10\nb: 0x1F\nc: +007").value();
  EXPECT_EQ(root["a"].text, "1.10");
  EXPECT_EQ(root["b"].number(), 31);
  EXPECT_EQ(root["c"].number(), 7);
}

TEST(Document, MergesOnlyTheKeysThatAreMissing) {
  const Node root =
      Load("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3, '<<x': *a}").value();
  EXPECT_EQ(root["c"]["x"].text + root["c"]["y"].text + root["c"]["z"].text, "312");
  EXPECT_EQ(root["c"]["<<x"]["x"].text, "1");
  EXPECT_EQ(root["c"].members().size(), 4);
}

TEST(Document, ReadsJsonWithTabsAndSurrogatePairs) {
  const Node root = Load("{\n\t\"a\":\t[1,\n\t\t\"\\ud83d\\ude00\\/\"]\n}", {}, ".json").value();
  EXPECT_EQ(root["a"].children[1].text, "😀/");
  EXPECT_EQ(At(root["a"].children[1].location), "3:3");
  EXPECT_THAT(Load("{\"a\": 1,}", {}, ".json"), FailsWith("syntax-error", "not valid JSON"));
  EXPECT_EQ(Load("{a: 1,}").value()["a"].text, "1");
}

TEST(Document, ReadsEveryEncodingAndLineEnd) {
  for (const std::string_view bytes :
       {"\xEF\xBB\xBF#\r\nk: é😀\r\n"sv, "\xFF\xFE#\0\n\0k\0:\0 \0\xE9\0\x3D\xD8\x00\xDE"sv,
        "\xFE\xFF\0#\0\n\0k\0:\0 \0\xE9\xD8\x3D\xDE\x00"sv,
        "#\0\n\0k\0:\0 \0\xE9\0\x3D\xD8\x00\xDE"sv}) {
    const Node root = Load(bytes).value();
    EXPECT_EQ(root["k"].text, "é😀");
    EXPECT_EQ(At(root["k"].location), "2:4");
  }
  EXPECT_THAT(Load("a: 1\nb: caf\xE9\n"), FailsWith("unreadable-file", "line 2"));
  EXPECT_THAT(Load("a: 1\n\0b: 2\n"sv), FailsWith("unreadable-file", "line 2"));
}

TEST(Document, NamesWhatIsWrongWithTheText) {
  EXPECT_THAT(Load("a: 1\nb: 2\n'a': 3"), FailsWith("duplicate-key", "line 1 and again on line 3"));
  EXPECT_THAT(Load("a: 1\n---\nb: 2"), FailsWith("syntax-error", "second document"));
  EXPECT_THAT(Load("---\na: 1\n---\n"), IsOk());
  EXPECT_THAT(Load("a: &a [*a]"), FailsWith("syntax-error", "anchor"));
  EXPECT_THAT(Load("a: !include b"), FailsWith("syntax-error", "'!include'"));
  EXPECT_THAT(Load("a: {{ env.X }}"), FailsWith("syntax-error", "a key cannot be an object"));
  EXPECT_THAT(Load("a: {<<: 1}"), FailsWith("syntax-error", "'<<'"));
  EXPECT_EQ(At(Load("a: 1\nb: @c\n").error().location), "2:4");
  EXPECT_THAT(LoadDocument("/no/such.yaml"), FailsWith("unreadable-file", "No such file"));
  EXPECT_THAT(LoadDocument("/"), FailsWith("unreadable-file", "directory"));
}

TEST(Document, RefusesWhatIsOverALimit) {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 60; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(Load(bomb), FailsWith("document-too-large", "200,000"));

  std::string tower = "a0: &a0 x\n";
  for (int i = 1; i < 300; ++i) tower += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
  EXPECT_THAT(Load(tower), FailsWith("document-too-large", "256 levels"));
  EXPECT_THAT(Load(std::string(10'000, '[') + std::string(10'000, ']')),
              FailsWith("document-too-large", "256 levels"));
  EXPECT_THAT(Load(std::string(kMaxDocumentBytes, '[')),
              FailsWith("document-too-large", "200,000"));
  EXPECT_THAT(Load(std::string(kMaxDocumentBytes + 1, '#')),
              FailsWith("document-too-large", "4 MiB"));
}

TEST(Assignment, FollowsThePathAndCreatesWhatIsMissing) {
  const Node root =
      Load("a: {list: [{k: old}], none: }",
           {"a.list[0].k=new", "a.list[1]=added", "a.none.x['y.z=1']=a=b", "b[0]={ n: 5, s: 'x' }"})
          .value();
  EXPECT_EQ(root["a"]["list"].children[0]["k"].text, "new");
  EXPECT_EQ(root["a"]["list"].children[1].text, "added");
  EXPECT_EQ(root["a"]["none"]["x"]["y.z=1"].text, "a=b");
  EXPECT_EQ(root["b"].children[0]["n"].number(), 5);
  EXPECT_EQ(ToString(root["b"].children[0]["s"].location), "--set b[0]");
}

TEST(Assignment, KeepsAValueAsWritten) {
  for (const std::string value : {"localhost:9092", "[::1]:9092", "007", "1e3", "true", "null", "",
                                  "a: b", "a #b", "*x", " x ", "{abc}", "{{ env.X }}", "'a"}) {
    const Node root = Load("k: old", {"k=" + value}).value();
    EXPECT_TRUE(root["k"].is_string()) << value;
    EXPECT_EQ(root["k"].text, value);
  }
  EXPECT_TRUE(Load("k: old", {"k=true"}).value()["k"].is_true());
  EXPECT_EQ(Load("k: old", {"k=\"a\\tb\""}).value()["k"].text, "a\tb");
}

TEST(Assignment, ABadPathIsWrongUsage) {
  for (const std::string text : {"", "k", "=1", ".k=1", "a..b=1", "list[x]=1", "list[-1]=1",
                                 "list[0=1", "list[0]b=1", "list[2]=1", "list.a=1", "k.a=1"}) {
    const Result<Node> root = Load("{k: v, list: [a]}", {text});
    ASSERT_THAT(root, FailsWith("bad-set", "--set")) << text;
    EXPECT_EQ(root.error().kind, ErrorKind::kUsage);
  }
}

TEST(Placeholders, ExpandOnceAndNameWhatIsUnset) {
  setenv("WEIR_TEST_A", "${WEIR_TEST_B}", 1);
  setenv("WEIR_TEST_B", "b", 1);
  const Expansion expansion =
      ExpandPlaceholders("{{env.WEIR_TEST_A}}/{{ env.WEIR_TEST_B }}/${WEIR_TEST_C}/$X{y}");
  EXPECT_EQ(expansion.text, "${WEIR_TEST_B}/b/${WEIR_TEST_C}/$X{y}");
  EXPECT_THAT(expansion.unset, testing::ElementsAre("WEIR_TEST_C"));
}

TEST(Secrets, AreMaskedAsTheFileSpellsThem) {
  ASSERT_THAT(Load("sasl.password: 'it''s-a'\n"
                   "ssl.key.pem: |\n  first-line\n  second-line\n"
                   "uri: http://me:in-a-url@host/\n"
                   "token: ${NOT_A_SECRET}\nsecret: true\n",
                   {"['sasl.password']=90210777"}),
              IsOk());
  EXPECT_EQ(MaskSecrets("it''s-a second-line me:in-a-url@host 90210777 ${NOT_A_SECRET} true"),
            "*** *** me:***@host *** ${NOT_A_SECRET} true");
}

TEST(Secrets, AreMaskedInAFileThatDoesNotParse) {
  const std::string line = "p: { user: me, password: \"never closed }";
  ASSERT_FALSE(Load(line));
  EXPECT_EQ(MaskSecrets(line), "p: { user: me, password: ***");
}

}  // namespace
}  // namespace weir
