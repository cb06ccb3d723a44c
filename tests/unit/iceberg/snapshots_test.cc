#include <arrow/builder.h>
#include <arrow/record_batch.h>

#include <filesystem>

#include "support/matchers.h"
#include "support/temp_folder.h"
#include "weir/columnar/arrow_type.h"
#include "weir/iceberg/equality_deletes.h"
#include "weir/iceberg/hadoop_catalog.h"
#include "weir/iceberg/little_endian.h"
#include "weir/iceberg/live_files.h"
#include "weir/iceberg/manifest_merging.h"
#include "weir/iceberg/pending_snapshot.h"
#include "weir/iceberg/upkeep/compactor.h"
#include "weir/model/partition_term.h"

namespace weir::iceberg {
namespace {

using testing::ElementsAre;

using testing::IsEmpty;

class SnapshotsTest : public testing::Test {
 protected:
  void Create(Properties properties = {}, std::vector<PartitionTerm> partitions = {}) {
    NewTable wanted{.schema = {{"n", Type::Of(TypeKind::kInt32)}}};
    wanted.properties = std::move(properties);
    wanted.partitions = std::move(partitions);
    ASSERT_THAT(catalog_->LoadOrCreate(name_, wanted), IsOk());
  }

  Table Load() { return catalog_->Load(name_).value().value(); }

  std::vector<NewFile> Files(const std::vector<int>& numbers, FileKind kind = {}) {
    const TableMetadata table = Load().metadata;
    arrow::Int32Builder builder;
    EXPECT_TRUE(builder.AppendValues(numbers).ok());
    const auto batch = arrow::RecordBatch::Make(ToArrow(table.schema), std::ssize(numbers),
                                                {builder.Finish().ValueOrDie()});
    DataWriter writer(table.schema, ReadWriteOptions({}, table.location).value(), std::move(kind));
    EXPECT_THAT(writer.Write(*batch), IsOk());
    return writer.Finish().value();
  }

  Status Land(PendingSnapshot& pending, const std::set<std::string>& removed = {}) {
    const Table base = Load();
    pending.Reconcile(base.metadata);
    TableUpdate update;
    WEIR_ASSIGN(update.snapshot,
                pending.Stage(base, [&](const Table&) { return Revision{.removed = removed}; }));
    pending.Sending();
    EXPECT_EQ(catalog_->Commit(name_, base, update), true);
    return {};
  }

  /// Returns the URI of the first.
  std::string Add(std::vector<NewFile> files, SnapshotOptions options = {}) {
    std::string uri = files.empty() ? "" : files[0].data.uri;
    PendingSnapshot pending(std::move(files), options);
    EXPECT_THAT(Land(pending), IsOk());
    return uri;
  }

  std::vector<ManifestFile> Manifests() {
    const Table table = Load();
    return ReadManifestList(*table.store, *table.metadata.current()).value();
  }

  std::int64_t CountStored(std::string_view ending) {
    return std::ranges::count_if(
        std::filesystem::recursive_directory_iterator(folder_.path()),
        [&](const auto& entry) { return entry.path().string().ends_with(ending); });
  }

  TempFolder folder_;
  TableName name_{"db", "t"};
  std::unique_ptr<Catalog> catalog_ = MakeHadoopCatalog(folder_.path(), {}).value();
};

TEST_F(SnapshotsTest, AnAttemptThatLostItsPlaceLeavesNoFile) {
  Create();
  {
    PendingSnapshot pending(Files({1}));
    const auto revise = [&](const Table&) { return Revision{.added = Files({2})}; };
    ASSERT_THAT(pending.Stage(Load(), revise), IsOk());
    pending.Sending();
    Add({});
    ASSERT_THAT(Land(pending), IsOk());
    EXPECT_THAT(pending.Stage(Load()), FailsWith("table-changed", "landed"));
  }
  EXPECT_EQ(CountStored(".parquet"), 1);
  EXPECT_EQ(CountStored(".avro"), 3);
}

TEST_F(SnapshotsTest, FilesStayUnlessEveryRequestWasRefused) {
  Create();
  for (const int refusals : {2, 1}) {
    {
      PendingSnapshot pending(Files({1}));
      ASSERT_THAT(pending.Stage(Load()), IsOk());
      pending.Sending();
      pending.Sending();
      for (int count = 0; count < refusals; ++count) pending.Refused();
    }
    EXPECT_EQ(CountStored(".parquet") + CountStored(".avro"), refusals == 2 ? 0 : 3);
  }
}

TEST_F(SnapshotsTest, OnlyALiveFileIsRemovedAndItsManifestThenGoes) {
  Create();
  const std::string uri = Add(Files({1, 2}));
  PendingSnapshot first({});
  ASSERT_THAT(Land(first, {uri}), IsOk());
  EXPECT_THAT(Manifests(), ElementsAre(testing::Field(&ManifestFile::deleted_rows, 2)));
  EXPECT_EQ(Load().metadata.current()->summary.at("operation"), "overwrite");
  PendingSnapshot second({});
  EXPECT_THAT(Land(second, {uri}), FailsWith("table-changed", uri));
  Add({});
  EXPECT_THAT(Manifests(), IsEmpty());
}

TEST_F(SnapshotsTest, MergingNeitherLetsManifestsPileUpNorCopiesAllEachTime) {
  constexpr int kCommits = 20'000;
  Create();
  const TableMetadata table = Load().metadata;
  std::vector<ManifestFile> manifests;
  std::int64_t copied = 0;
  const auto add = [&](std::int64_t files) {
    manifests.push_back({.uri = NewUuid(), .bytes = 4000 + (100 * files), .existing_files = files});
  };
  for (int commit = 0; commit < kCommits; ++commit) {
    std::int64_t merged = 0;
    for (const ManifestFile& due : ManifestsToMerge(table, manifests, ManifestMerging::kWhenMany,
                                                    {.min_count_to_merge = 20})) {
      merged += due.live_files();
      std::erase_if(manifests, [&](const ManifestFile& each) { return each.uri == due.uri; });
    }
    if (merged > 0) add(merged);
    add(1);
    copied += merged;
    ASSERT_LE(manifests.size(), 20U);
  }
  // Merging all twenty would copy each entry 500 times.
  EXPECT_LT(copied, 15 * kCommits);
}

TEST_F(SnapshotsTest, ThousandsOfFilesFillManifestsOfTheTargetSize) {
  Create({{"commit.manifest.target-size-bytes", "20000"}}, {ParsePartitionTerm("n").value()});
  std::vector<NewFile> files;
  for (int number = -2500; number < 2500; ++number) {
    DataFile data{.uri = folder_ / NewUuid(), .records = 1};
    data.partition.values = {ToLittleEndian(number)};
    files.push_back({.data = data, .local = ScratchFile(data.uri)});
  }
  Add(std::move(files));
  const std::vector<ManifestFile> manifests = Manifests();
  ASSERT_GT(manifests.size(), 2U);
  EXPECT_EQ(manifests.back().partitions->at(0).lower_bound, ToLittleEndian(-2500));
  EXPECT_EQ(manifests.front().partitions->at(0).upper_bound, ToLittleEndian(2499));
  EXPECT_EQ(LiveFiles().Refresh(Load()).value().added.size(), 5000U);
}

TEST_F(SnapshotsTest, LiveFilesTellOnlyWhatHasChanged) {
  Create();
  const std::string first = Add(Files({1}));
  const Table earlier = Load();
  const std::string second = Add(Files({2}));
  LiveFiles live;
  EXPECT_EQ(live.Refresh(Load()).value().added.size(), 2U);

  std::vector<NewFile> rewritten = Files({3});
  rewritten[0].sequence = 1;
  const std::string third = Add(std::move(rewritten), {.merging = ManifestMerging::kAll});
  const LiveFiles::Difference merged = live.Refresh(Load()).value();
  EXPECT_THAT(merged.added, ElementsAre(testing::Field(&LiveFile::sequence, 1)));
  EXPECT_THAT(merged.removed, IsEmpty());
  EXPECT_EQ(live.manifests().size(), 2U);
  EXPECT_EQ(live.files().at(second).sequence, 2);

  EXPECT_THAT(live.Refresh(earlier).value().removed,
              testing::UnorderedElementsAre(testing::Field(&LiveFile::uri, second),
                                            testing::Field(&LiveFile::uri, third)));
  EXPECT_THAT(live.files(), ElementsAre(testing::Key(first)));
}

TEST_F(SnapshotsTest, AFileThatIsListedAgainNoLongerFitsItsRewrite) {
  Create();
  const std::string uri = Add(Files({1}));
  const Table once = Load();
  Rewrite rewrite{.snapshot_id = once.metadata.current()->id, .sequence = 1};
  rewrite.inputs.insert(uri);
  Compactor compactor;
  EXPECT_EQ(compactor.Fits(rewrite, once), true);

  std::vector<NewFile> again = Files({1});
  again[0].data.uri = uri;
  Add(std::move(again));
  EXPECT_EQ(compactor.Fits(rewrite, Load()), false);
  EXPECT_EQ(compactor.files().Find(uri)->sequence, 2);
  // A rollback leaves the first entry.
  EXPECT_EQ(compactor.Fits(rewrite, once), true);
}

TEST_F(SnapshotsTest, LiveFilesFollowAPromotedPartition) {
  Create({}, {ParsePartitionTerm("n").value()});
  const std::string uri =
      Add(Files({-7}, {.spec = Load().metadata.spec(), .values = {ToLittleEndian(-7)}}));
  LiveFiles live;
  ASSERT_THAT(live.Refresh(Load()), IsOk());
  TableUpdate update;
  update.schema.emplace(Load().metadata.schema).fields[0].type = Type::Of(TypeKind::kInt64);
  ASSERT_EQ(catalog_->Commit(name_, Load(), update), true);
  EXPECT_THAT(live.Refresh(Load()).value().added, IsEmpty());
  EXPECT_THAT(live.files().at(uri).partition.values, ElementsAre(ToLittleEndian<std::int64_t>(-7)));
}

TEST_F(SnapshotsTest, EqualityDeletesNeedNotFitInMemory) {
  Create();
  const FileKind deleting{.content = FileContent::kEqualityDeletes, .equality_ids = {1}};
  const std::string older = Add(Files({1, 2, 3, 4, 5}));
  Add(Files({5, 1, 9}, deleting));
  const std::string newer = Add(Files({1, 3, 5}));
  Add(Files({3}, deleting));
  LiveFiles live;
  std::vector<LiveFile> deletes = live.Refresh(Load()).value().added;
  std::erase_if(deletes, [](const LiveFile& file) { return file.content == FileContent::kData; });
  for (const std::int64_t key_bytes : {1, 200, 100'000}) {
    MaskedFile first{live.files().at(older)};
    MaskedFile second{live.files().at(newer)};
    ASSERT_THAT(ApplyEqualityDeletes(Load(), deletes, std::array{&first, &second}, key_bytes),
                IsOk());
    EXPECT_THAT(first.deleted, ElementsAre(true, false, true, false, true));
    EXPECT_THAT(second.deleted, ElementsAre(false, true));
  }
}

}  // namespace
}  // namespace weir::iceberg
