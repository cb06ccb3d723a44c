#include "weir/infer/identifiers.h"

#include <gmock/gmock.h>

namespace weir {
namespace {

using testing::ElementsAre;

std::vector<std::string> Names(const std::vector<std::string>& keys) { return Identifiers(keys); }

TEST(Identifiers, JoinsTheWordsOfAKey) {
  EXPECT_THAT(Names({"user-id", "@timestamp", "US Gross", "a.b", "cost ($)", "_id", "x_-y", "2fa"}),
              ElementsAre("user_id", "timestamp", "US_Gross", "a_b", "cost", "_id", "x_y", "_2fa"));
}

TEST(Identifiers, SpellsWhatIsNotAscii) {
  EXPECT_THAT(Names({"Größe", "été", "名前", "a😀b", "x\xE2"}),
              ElementsAre("Grosse", "ete", "u540d_u524d", "a_u1f600_b", "xa"));
}

TEST(Identifiers, AKeyThatIsANameKeepsIt) {
  EXPECT_THAT(
      Names({"user-id", "user_id", "USER_ID", "user_id_2", "", "?", "field"}),
      ElementsAre("user_id_3", "user_id", "USER_ID_4", "user_id_2", "field_2", "field_3", "field"));
}

TEST(Identifiers, CutsALongKey) {
  const std::string words = "-" + std::string(500, 'a');
  EXPECT_THAT(Names({words, words + "b"}),
              ElementsAre(std::string(64, 'a'), std::string(64, 'a') + "_2"));
}

TEST(Identifiers, RenamesFieldsAtEveryLevel) {
  const Field item{.type = Type::Struct({{.name = "unit price"}, {.name = "sku"}})};
  Schema fields = {{.name = "line-items", .type = Type::List(item)}};
  NameAsIdentifiers(fields);
  EXPECT_EQ(ToString(Type::Struct(fields)),
            "struct<line_items: array<struct<unit_price: string, sku: string>>>");
  EXPECT_EQ(fields[0].source_name, "line-items");
  const Schema& inner = fields[0].type.children[0].type.children;
  EXPECT_EQ(inner[0].source_name, "unit price");
  EXPECT_EQ(inner[1].source_name, std::nullopt);
}

}  // namespace
}  // namespace weir
