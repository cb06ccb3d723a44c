#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "plan/builders.h"
#include "weir/plan/check.h"

namespace weir {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

class TableKey : public ::testing::Test {
 protected:
  TableKey() {
    source_.fields = {Optional("id", kLong), Required("v")};
    source_.key = KeySpec{.fields = {Required("id")}, .prefix = "key_"};
    sink_ = {.connector = IcebergSinkSpec(), .fields = source_.fields, .primary_key = {"id"}};
  }

  Pipeline Checked() {
    Diagnostics diagnostics;
    return CheckPipeline(pipeline_, diagnostics).value().pipeline;
  }

  std::vector<std::string> Findings() {
    Diagnostics diagnostics;
    CheckPipeline(pipeline_, diagnostics);
    std::vector<std::string> findings;
    for (const Diagnostic& finding : diagnostics.all()) {
      findings.push_back(finding.code + ": " + finding.message);
    }
    return findings;
  }

  void ReadKeyFrom(const std::string& path) {
    pipeline_.mapping.columns = {{.name = {"id"}, .from = {path}, .cast = kLong}};
  }

  Pipeline pipeline_;
  SourceSpec& source_ = pipeline_.source;
  SinkSpec& sink_ = pipeline_.sink;
};

TEST_F(TableKey, IsRequiredWhateverFeedsIt) {
  EXPECT_TRUE(Checked().sink.fields[0].required);
  sink_.fields[0].required = true;
  EXPECT_THAT(Findings(), IsEmpty());
  sink_.primary_key = {};
  EXPECT_THAT(Findings(), ElementsAre(HasSubstr("nullable-source")));
}

TEST_F(TableKey, HasNoFloatingColumn) {
  sink_.fields[0].type = source_.fields[0].type = Type::Of(TypeKind::kDouble);
  EXPECT_THAT(Findings(), ElementsAre("bad-key: the primary key has 'id', which is double"));
  sink_.fields[0].type = kLong;
  ReadKeyFrom("id");
  EXPECT_THAT(Findings(), IsEmpty());
}

TEST_F(TableKey, ListedFieldsTakeOnlyThatOfAChangelog) {
  source_.primary_key = {"id"};
  sink_.primary_key = {};
  EXPECT_THAT(Checked().sink.primary_key, IsEmpty());
  EXPECT_FALSE(Checked().source.has_changes());

  source_.envelope = Envelope::kDebezium;
  sink_.fields[0].required = true;
  const Pipeline checked = Checked();
  EXPECT_THAT(checked.sink.primary_key, ElementsAre("id"));
  EXPECT_TRUE(checked.sink.fields[1].required);
  EXPECT_THAT(checked.source.tombstone_key, IsEmpty());
}

TEST_F(TableKey, AChangelogCannotGoWithoutOne) {
  sink_.primary_key = {};
  source_.envelope = Envelope::kDebezium;
  EXPECT_THAT(Findings(), ElementsAre(HasSubstr("needs a primary key")));

  // The fields of a keyed Fluss table that lack a part of its key.
  source_ = {.connector = FlussSourceSpec(), .yields_changes = true, .fields = source_.fields};
  EXPECT_THAT(Findings(), ElementsAre(HasSubstr("needs a primary key")));
  sink_.primary_key = {"v"};
  EXPECT_THAT(Findings(), ElementsAre(HasSubstr("needs a primary key")));
}

TEST_F(TableKey, ComesFromATombstonesKeyByNameOrByMapping) {
  EXPECT_THAT(Checked().source.tombstone_key, ElementsAre(Pair("id", "id")));
  ReadKeyFrom("key_id");
  EXPECT_THAT(Checked().source.tombstone_key, ElementsAre(Pair("key_id", "id")));
}

TEST_F(TableKey, WarnsWhereTombstonesCannotGiveAllOfIt) {
  const auto expect_warning = [&](const std::string& reason) {
    EXPECT_THAT(Findings(), ElementsAre(HasSubstr(reason)));
    EXPECT_FALSE(Checked().source.has_changes());
  };
  sink_.primary_key = {"id", "v"};
  expect_warning("the record's key has no field 'v'");
  sink_.primary_key = {"id"};
  source_.key->fields[0].type = Type::Of(TypeKind::kDate);
  expect_warning("cannot be cast to long");
  source_.key.reset();
  expect_warning("declares no record key");
  source_.metadata = {{.name = "offset"}};
  ReadKeyFrom("offset");
  expect_warning("reads neither");

  source_.connector = FileSourceSpec();
  EXPECT_THAT(Findings(), IsEmpty());
}

}  // namespace
}  // namespace weir
