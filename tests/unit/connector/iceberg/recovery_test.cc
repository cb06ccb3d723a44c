#include <nlohmann/json.hpp>
#include <random>
#include <regex>
#include <set>

#include "support/matchers.h"
#include "support/temp_folder.h"
#include "weir/connector/iceberg/finished_files.h"
#include "weir/connector/iceberg/sink.h"
#include "weir/iceberg/manifest.h"
#include "weir/storage/local.h"

namespace weir {
namespace {

using Json = nlohmann::json;

// The fixture's history: two commits of the pipeline, then two of another engine.
constexpr std::int64_t kFirst = 100;
constexpr std::int64_t kSecond = 9007199254740993;
constexpr std::int64_t kForeign = 300;
constexpr std::int64_t kHead = 400;
constexpr const char* kKey = "weir.positions.shop.orders/land";

Positions At(std::int64_t offset, FilePositions files) {
  return {.topics = {{"cluster", "orders", "id", {{0, {offset, 4}}}}}, .files = std::move(files)};
}

Positions FirstPositions() {
  return At(10, {{"/in/a.jsonl", {2, 20, "df3ce784d856334d65cd25028f98f158", true}},
                 {"/in/é.jsonl", {1, 10, "df3ce784d856334d65cd25028f98f158", false}}});
}

Positions SecondPositions() {
  return At(20, {{"/in/a.jsonl", {3, 30, "cb358fcee0dfde56fb95a7322f5da314", true}},
                 {"/in/é.jsonl", {5, 50, "5fcddc9c0829c4457324dc1e7e9474f0", true}}});
}

/// The fixture is the stored format of version 1. It must never change.
class IcebergRecoveryTest : public testing::Test {
 protected:
  void SetUp() override {
    const std::string text = ReadFile("tests/fixtures/iceberg-positions-v1.metadata.json").value();
    metadata_ = Json::parse(std::regex_replace(text, std::regex("TABLE"), folder_ / "db/t"));
    SetManifests({});
  }

  void SetManifests(const std::vector<iceberg::ManifestFile>& manifests) {
    folder_.Write("db/t/metadata/list.avro", iceberg::EncodeManifestList({}, manifests).value());
  }

  void Retain(std::int64_t current, std::set<std::int64_t> others = {}) {
    metadata_["current-snapshot-id"] = current;
    others.insert(current);
    std::erase_if(metadata_["snapshots"].get_ref<Json::array_t&>(), [&](const Json& snapshot) {
      return !others.contains(snapshot.at("snapshot-id").get<std::int64_t>());
    });
  }

  Json& newest() { return metadata_["snapshots"].back(); }

  void ChangeProperty(const Json& members) {
    Json property = Json::parse(metadata_["properties"][kKey].get<std::string>());
    property.update(members);
    metadata_["properties"][kKey] = property.dump();
  }

  std::unique_ptr<Sink> Open(const std::string& id = "shop.orders/land") {
    folder_.Write("db/t/metadata/v1.metadata.json", metadata_.dump());
    const Pipeline pipeline{.id = id, .sink = {.fields = {{"n", Type::Of(TypeKind::kInt64)}}}};
    return MakeIcebergSink(pipeline, {.catalog = CatalogKind::kHadoop,
                                      .warehouse = folder_.path(),
                                      .database = "db",
                                      .table = "t"})
        .value();
  }

  std::optional<Positions> Recovered() { return Open()->Recover().value().own; }

  static Status Publish(Sink& sink, Positions positions, std::string id = NewUuid()) {
    WEIR_TRY(sink.Prepare());
    Commit commit{.id = std::move(id), .positions = std::move(positions)};
    return sink.Publish(commit);
  }

  TempFolder folder_;
  Json metadata_;
};

TEST_F(IcebergRecoveryTest, AnAnchorOfVersion1BeatsTheProperty) {
  Retain(kHead);
  Json anchors = Json::parse(ReadFile("tests/fixtures/iceberg-anchors-v1.json").value());
  Json& stored = metadata_["properties"]["weir.anchors.shop.orders/land"];
  stored = anchors.dump();
  EXPECT_EQ(Recovered(), FirstPositions());

  anchors["version"] = 2;
  stored = anchors.dump();
  EXPECT_EQ(Open()->Recover().error().code, "positions-version");
}

TEST_F(IcebergRecoveryTest, ResumesFromTheNewestSummaryAmongTheAncestors) {
  EXPECT_EQ(Recovered(), SecondPositions());
  Retain(kFirst, {kSecond});
  EXPECT_EQ(Recovered(), FirstPositions());
}

TEST_F(IcebergRecoveryTest, CommitsOnTopOfTheStoredFormat) {
  const auto sink = Open();
  Positions next = sink->Recover().value().own.value();
  next.files["/in/new.jsonl"] = {1, 1, "00", true};
  ASSERT_THAT(Publish(*sink, next), IsOk());
  EXPECT_EQ(Recovered(), next);
}

TEST_F(IcebergRecoveryTest, AnotherPipelineSeesTheRecord) {
  const StoredProgress progress = Open("other")->Recover().value();
  EXPECT_FALSE(progress.own);
  EXPECT_EQ(progress.others.at("shop.orders/land"), SecondPositions());
}

TEST_F(IcebergRecoveryTest, ALaterVersionOfAnothersRecordStopsOnlyANewPipeline) {
  metadata_["properties"]["weir.positions.later"] = R"({"version": 2})";
  EXPECT_EQ(Recovered(), SecondPositions());
  EXPECT_THAT(Open("new")->Recover(), FailsWith("positions-version", "version 2"));
}

TEST_F(IcebergRecoveryTest, ThePropertyStandsInAfterExpiry) {
  Retain(kHead);
  EXPECT_EQ(Recovered(), SecondPositions());
}

TEST_F(IcebergRecoveryTest, ASnapshotWithoutAParentMustShowThatItHadOne) {
  Retain(kHead);
  newest().erase("parent-snapshot-id");
  SetManifests({{.added_snapshot_id = kHead, .added_files = 1}});
  EXPECT_THAT(Open()->Recover(), FailsWith("positions-unreconciled", "replaced"));
  SetManifests({{.added_snapshot_id = kHead, .added_files = 1, .deleted_files = 2}});
  EXPECT_EQ(Recovered(), SecondPositions());
  SetManifests({{.added_snapshot_id = kForeign, .added_files = 1}});
  EXPECT_EQ(Recovered(), SecondPositions());
}

TEST_F(IcebergRecoveryTest, ATableThatWasEmptyHadNothingToLose) {
  Retain(kHead);
  newest().erase("parent-snapshot-id");
  ChangeProperty({{"table_was_empty", true}});
  EXPECT_EQ(Recovered(), SecondPositions());
}

TEST_F(IcebergRecoveryTest, ARetainedCommitThatIsNoAncestorMustShowInTheManifests) {
  Retain(kHead, {kSecond});
  EXPECT_THAT(Open()->Recover(), FailsWith("positions-unreconciled", "rolled back"));
  SetManifests({{.added_snapshot_id = kSecond, .added_files = 1}});
  EXPECT_EQ(Recovered(), SecondPositions());
}

TEST_F(IcebergRecoveryTest, TheNextSequenceNumberWithAnotherParentIsARollback) {
  Retain(kForeign);
  EXPECT_EQ(Recovered(), SecondPositions());
  newest()["parent-snapshot-id"] = kFirst;
  EXPECT_THAT(Open()->Recover(), FailsWith("positions-unreconciled", "rolled back"));
}

TEST_F(IcebergRecoveryTest, ATableWithNoCurrentSnapshotStartsFromNothing) {
  metadata_["current-snapshot-id"] = nullptr;
  EXPECT_EQ(Recovered(), std::nullopt);
}

TEST_F(IcebergRecoveryTest, AResetCommitsOnTopOfFinishedFilesThatDoNotMatchTheirDigest) {
  ChangeProperty({{"finished", {{"count", 2}, {"digest", ""}, {"files", Json::array()}}}});
  const auto sink = Open();
  EXPECT_THAT(sink->Recover(), FailsWith("positions-unreconciled", "no longer lists"));
  ASSERT_THAT(Publish(*sink, FirstPositions()), IsOk());
  EXPECT_EQ(Recovered(), FirstPositions());
}

TEST_F(IcebergRecoveryTest, AStaleWriterIsFencedThoughThePositionsAreTheSame) {
  const auto stale = Open();
  const auto rival = Open();
  ASSERT_THAT(stale->Recover(), IsOk());
  ASSERT_THAT(rival->Recover(), IsOk());
  ASSERT_THAT(Publish(*rival, SecondPositions()), IsOk());
  EXPECT_THAT(Publish(*stale, At(30, {})), FailsWith("fenced", "another writer"));
  ASSERT_THAT(stale->Recover(), IsOk());
  EXPECT_THAT(Publish(*stale, At(30, {})), IsOk());
}

TEST_F(IcebergRecoveryTest, ACommitIsFoundBehindALaterOne) {
  const auto sink = Open();
  ASSERT_THAT(Publish(*sink, FirstPositions(), "0b6f3c1e-52a4-4d0c-9a57-3e1f7c2d8b91"), IsOk());
  EXPECT_EQ(Recovered(), SecondPositions());
  EXPECT_THAT(Publish(*sink, At(30, {})), FailsWith("fenced", "another writer"));
}

TEST(FinishedFilesTest, HoldsExactlyWhatTheRetainedCommitsHave) {
  std::mt19937 random(1);
  FinishedFiles history;
  std::map<std::int64_t, FilePositions> commits;
  for (std::int64_t sequence = 1; sequence < 600; sequence += 1 + (random() % 2)) {
    // Any retained commit may be the parent, as after a rollback.
    FilePositions files;
    if (!commits.empty()) files = std::next(commits.begin(), random() % commits.size())->second;
    files.erase(std::to_string(random() % 8));
    ++files[std::to_string(random() % 8)].records;
    std::erase_if(commits, [&](const auto&) { return random() % 10 == 0; });
    std::set<std::int64_t> retained;
    for (const auto& [number, held] : commits) retained.insert(number);

    history = Advance(std::move(history), files, sequence, retained);
    commits[sequence] = files;
    for (const auto& [number, held] : commits) ASSERT_EQ(FinishedAt(history, number), held);
    for (const FinishedFile& file : history) {
      ASSERT_LT(commits.lower_bound(file.since)->first, file.until.value_or(sequence + 1));
    }
  }
}

}  // namespace
}  // namespace weir
