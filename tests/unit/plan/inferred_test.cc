#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "plan/builders.h"
#include "weir/plan/check.h"

namespace weir {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Inferred : public ::testing::Test {
 protected:
  Inferred() {
    pipeline_.source.fields = {
        Required("id"), Optional("user-count", kInt),
        Optional("customer", Type::Struct({Required("id", kInt), Optional("city")})),
        Optional("items", Type::List(Required("", Type::Struct({Required("sku")}))))};
    pipeline_.sink = {.connector = ConsoleSinkSpec(), .inferred = true};
  }

  void Map(std::string name, std::string from, std::optional<Type> cast = std::nullopt) {
    pipeline_.mapping.columns.push_back(
        {.name = {std::move(name)}, .from = {std::move(from)}, .cast = std::move(cast)});
  }

  void Explode() { pipeline_.mapping.explode = {{"items"}, {"item"}}; }

  SinkSpec Sink() {
    Diagnostics diagnostics;
    return CheckPipeline(pipeline_, diagnostics).value().pipeline.sink;
  }

  std::string Columns() { return ToString(Type::Struct(Sink().fields)); }

  /// Each as `code: message`.
  std::vector<std::string> Faults() {
    Diagnostics diagnostics;
    CheckPipeline(pipeline_, diagnostics);
    std::vector<std::string> faults;
    for (const Diagnostic& fault : diagnostics.all()) {
      faults.push_back(fault.code + ": " + fault.message);
    }
    return faults;
  }

  Pipeline pipeline_;
};

TEST_F(Inferred, UnreadColumnsComeFirst) {
  pipeline_.source.fields.pop_back();
  pipeline_.source.fields[0].source_name = "ID";
  pipeline_.source.metadata = {{.name = "offset"}};
  Map("buyer", "customer.id", kLong);
  EXPECT_EQ(Columns(),
            "struct<id: string not null, user-count: int, offset: long not null, buyer: long>");
  EXPECT_FALSE(Sink().fields[0].source_name);
}

TEST_F(Inferred, NestedNamesBuildStructs) {
  pipeline_.source.fields.pop_back();
  Map("who.number", "customer.id");
  Map("origin.event.id", "id");
  EXPECT_EQ(Columns(),
            "struct<user-count: int, who: struct<number: int not null>, "
            "origin: struct<event: struct<id: string not null> not null> not null>");
}

TEST_F(Inferred, ALineAddsToAnUnreadStructAndReplacesAnythingElse) {
  pipeline_.source.fields.pop_back();
  pipeline_.source.fields[1].name = "n";
  Map("customer.event", "id");
  Map("n", "id");
  EXPECT_EQ(Columns(),
            "struct<customer: struct<id: int, city: string, event: string not null> not null, "
            "n: string not null>");
}

TEST_F(Inferred, AnUnreadAliasBecomesColumns) {
  Explode();
  EXPECT_THAT(FieldNames(Sink().fields), ElementsAre("id", "user-count", "customer", "sku"));
  pipeline_.source.fields[3].type = ListOf(kInt);
  EXPECT_THAT(Columns(), HasSubstr(", item: int>"));
  pipeline_.source.fields[3].type = ListOf(Type::Struct({Required("a-b")}));
  EXPECT_THAT(Columns(), HasSubstr(", item: struct<a-b: string> not null>"));
  pipeline_.source.fields[3].type = ListOf(Type::Struct({Required("id")}));
  EXPECT_THAT(Faults(), ElementsAre(HasSubstr("two columns 'id'")));
}

TEST_F(Inferred, OneMistakeIsOneError) {
  Map("a", "customer.cty");
  EXPECT_THAT(Faults(), ElementsAre(HasSubstr("unknown-source")));
  pipeline_.mapping = {};
  Map("a.b", "id");
  Map("a", "id");
  EXPECT_THAT(Faults(), ElementsAre(HasSubstr("mapping-conflict")));
  pipeline_.mapping = {};
  Map("Customer", "id");
  EXPECT_THAT(Faults(), ElementsAre(HasSubstr("duplicate-name")));
}

class Keyed : public Inferred {
 protected:
  Keyed() { pipeline_.source.primary_key = {"id"}; }
};

TEST_F(Keyed, TheKeyFollowsARenameIntoKafkasKey) {
  pipeline_.sink.connector = KafkaSinkSpec();
  Map("event", "id");
  const SinkSpec sink = Sink();
  EXPECT_THAT(sink.primary_key, ElementsAre("event"));
  const KafkaKeySpec key = std::get<KafkaSinkSpec>(sink.connector).key.value();
  EXPECT_THAT(key.columns, ElementsAre("event"));
  EXPECT_TRUE(std::holds_alternative<JsonFormat>(key.format));
}

TEST_F(Keyed, AKeyIsTopLevelScalarsAndNotExploded) {
  pipeline_.source.primary_key = {"di", "customer"};
  EXPECT_THAT(Faults(), ElementsAre(HasSubstr("no field"), HasSubstr("which is struct")));
  pipeline_.source.primary_key = {"id"};
  Explode();
  EXPECT_THAT(Faults(), ElementsAre(HasSubstr("cannot explode")));
}

TEST_F(Keyed, ARawKeyIsOneStringOrBinaryColumn) {
  pipeline_.sink.connector = KafkaSinkSpec{.key = KafkaKeySpec{RawFormat(), {"user-count"}}};
  EXPECT_THAT(Faults(), ElementsAre(HasSubstr("raw key")));
  pipeline_.source.fields[1].type = Type::Of(TypeKind::kBinary);
  EXPECT_FALSE(std::get<RawFormat>(std::get<KafkaSinkSpec>(Sink().connector).key->format).is_text);
}

TEST_F(Keyed, AnInferredTableTakesTheKey) {
  pipeline_.sink.connector = IcebergSinkSpec();
  EXPECT_THAT(Sink().primary_key, ElementsAre("id"));
}

TEST_F(Keyed, AChangelogNeedsASinkThatCanSayDelete) {
  pipeline_.source.envelope = Envelope::kDebezium;
  EXPECT_THAT(Faults(), IsEmpty());
  pipeline_.sink.connector = IcebergSinkSpec();
  EXPECT_THAT(Faults(), IsEmpty());
  pipeline_.sink.connector = FileSinkSpec();
  EXPECT_THAT(Faults(), ElementsAre(HasSubstr("not-supported: a changelog into files")));
  pipeline_.sink.envelope = Envelope::kDebezium;
  EXPECT_THAT(Faults(), IsEmpty());
}

TEST_F(Keyed, AChangelogKeepsItsKey) {
  pipeline_.source.envelope = Envelope::kDebezium;
  pipeline_.sink.connector = KafkaSinkSpec{.key = KafkaKeySpec{JsonFormat(), {"user-count"}}};
  EXPECT_THAT(Faults(), ElementsAre(HasSubstr("but the changelog's is (id)")));

  pipeline_.sink = {.connector = KafkaSinkSpec(), .fields = {Optional("user-count", kInt)}};
  EXPECT_THAT(Faults(), ElementsAre(HasSubstr("lacks a part")));
  pipeline_.source.primary_key = {};
  EXPECT_THAT(Faults(), ElementsAre(HasSubstr("needs a primary key")));
  // A contract tags only its output.
  pipeline_.sink.primary_key = {"user-count"};
  EXPECT_THAT(Faults(), IsEmpty());
}

}  // namespace
}  // namespace weir
