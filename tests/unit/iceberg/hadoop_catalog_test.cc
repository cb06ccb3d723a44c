#include "weir/iceberg/hadoop_catalog.h"

#include <filesystem>
#include <nlohmann/json.hpp>
#include <thread>

#include "support/matchers.h"
#include "support/temp_folder.h"
#include "weir/iceberg/rest_requests.h"
#include "weir/model/partition_term.h"

namespace weir::iceberg {
namespace {

class HadoopCatalogTest : public testing::Test {
 protected:
  std::unique_ptr<Catalog> Open() { return MakeHadoopCatalog(folder_.path(), {}).value(); }

  TempFolder folder_;
  TableName name_{"db", "t"};
  NewTable wanted_{.schema = {{"n", Type::Of(TypeKind::kInt64)}}};
};

TEST_F(HadoopCatalogTest, RivalsCreateOneTableAndLoseNoCommit) {
  constexpr int kWriters = 4;
  constexpr int kCommits = 10;
  // So that a stale writer would find the name of its version free.
  wanted_.properties = {{"count", "0"},
                        {"write.metadata.delete-after-commit.enabled", "true"},
                        {"write.metadata.previous-versions-max", "1"}};
  const auto count = [&] {
    const auto catalog = Open();
    ASSERT_THAT(catalog->LoadOrCreate(name_, wanted_), IsOk());
    for (int done = 0; done < kCommits;) {
      const Table table = catalog->Load(name_).value().value();
      const std::string next = std::to_string(std::stoi(table.metadata.properties.at("count")) + 1);
      done += catalog->Commit(name_, table, {.properties = {{"count", next}}}) == true ? 1 : 0;
    }
  };
  std::vector<std::jthread> writers;
  for (int index = 0; index < kWriters; ++index) writers.emplace_back(count);
  writers.clear();
  EXPECT_EQ(Open()->Load(name_).value()->metadata.properties.at("count"), "40");
}

TEST_F(HadoopCatalogTest, ANewTableAtTheSameVersionIsAConflict) {
  const auto catalog = Open();
  const Table dropped = catalog->LoadOrCreate(name_, wanted_).value();
  std::filesystem::remove_all(folder_ / "db");
  ASSERT_THAT(catalog->LoadOrCreate(name_, wanted_), IsOk());
  EXPECT_FALSE(catalog->Commit(name_, dropped, {.properties = {{"a", "b"}}}).value());
}

TEST_F(HadoopCatalogTest, RefusesTheFolderOfAnotherKindOfCatalog) {
  folder_.Write("db/t/metadata/00000-1f2e.metadata.json", "{}");
  EXPECT_THAT(Open()->LoadOrCreate(name_, wanted_), FailsWith("bad-setting", "another kind"));
}

TEST_F(HadoopCatalogTest, RefusesAnotherLocation) {
  wanted_.location = folder_ / "elsewhere";
  EXPECT_THAT(Open()->LoadOrCreate(name_, wanted_), FailsWith("bad-setting", "elsewhere"));
  wanted_.location = "file://" + (folder_ / "db/t/");
  EXPECT_THAT(Open()->LoadOrCreate(name_, wanted_), IsOk());
}

TEST_F(HadoopCatalogTest, NamesMetadataThatItCannotRead) {
  folder_.Write("db/t/metadata/v9.metadata.json", R"({"format-version": 3})");
  EXPECT_THAT(Open()->Load(name_), FailsWith("not-supported", "format version 3"));
  folder_.Write("db/t/metadata/v10.metadata.json", R"({"format-version": 2})");
  EXPECT_THAT(Open()->Load(name_), FailsWith("table-damaged", "v10.metadata.json"));
}

TEST_F(HadoopCatalogTest, AnEarlierSchemaOrSpecIsUsedAgain) {
  const auto catalog = Open();
  wanted_.partitions = {ParsePartitionTerm("bucket(4, n)").value()};
  const Table first = catalog->LoadOrCreate(name_, wanted_).value();
  TableUpdate update;
  update.spec.emplace();
  update.schema.emplace(first.metadata.schema);
  update.schema->fields.push_back({.name = "m", .id = 2});
  ASSERT_EQ(catalog->Commit(name_, first, update), true);
  const Table second = catalog->Load(name_).value().value();
  EXPECT_EQ(std::pair(second.metadata.schema_id, second.metadata.spec_id), std::pair(1, 1));

  update.spec = first.metadata.spec();
  update.schema->fields.pop_back();
  EXPECT_EQ(CommitRequest(second.metadata, update).at("updates"), nlohmann::json::parse(R"([
    {"action": "set-current-schema", "schema-id": 0}, {"action": "set-default-spec", "spec-id": 0}])"));
  ASSERT_EQ(catalog->Commit(name_, second, update), true);
  const TableMetadata third = catalog->Load(name_).value()->metadata;
  EXPECT_EQ(std::pair(third.schema_id, third.spec_id), std::pair(0, 0));
  EXPECT_EQ(std::pair(third.last_column_id, third.last_partition_id), std::pair(2, 1000));
}

TEST_F(HadoopCatalogTest, ExpiryLeavesNoTraceOfASnapshot) {
  using Json = nlohmann::json;
  const auto catalog = Open();
  Json document = *catalog->LoadOrCreate(name_, wanted_).value().metadata.document;
  for (const int id : {1, 2, 3}) {
    const Json entry = {{"snapshot-id", id}, {"timestamp-ms", id}, {"manifest-list", "list"}};
    for (const char* member : {"snapshots", "snapshot-log", "statistics", "partition-statistics"}) {
      document[member].push_back(entry);
    }
    document["refs"][id == 3 ? "main" : std::to_string(id)] = {
        {"snapshot-id", id}, {"type", id == 3 ? "branch" : "tag"}};
  }
  document["current-snapshot-id"] = 3;
  folder_.Write("db/t/metadata/v2.metadata.json", document.dump());
  const Table base = catalog->Load(name_).value().value();
  const TableUpdate update{.expired_snapshots = {2}, .expired_refs = {"2"}};
  EXPECT_EQ(CommitRequest(base.metadata, update).at("requirements").size(), 4U);
  ASSERT_EQ(catalog->Commit(name_, base, update), true);

  const TableMetadata after = catalog->Load(name_).value()->metadata;
  EXPECT_THAT(after.refs, testing::ElementsAre(testing::Key("1"), testing::Key("main")));
  const Json kept = {document["snapshots"][0], document["snapshots"][2]};
  for (const char* member : {"snapshots", "statistics", "partition-statistics"}) {
    EXPECT_EQ(after.document->at(member), kept) << member;
  }
  EXPECT_EQ(after.document->at("snapshot-log"), Json::array({kept[1]}));
}

}  // namespace
}  // namespace weir::iceberg
