#include "weir/storage/file_store.h"

#include <arrow/filesystem/s3fs.h>
#include <arrow/io/interfaces.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <array>

#include "support/matchers.h"
#include "support/temp_folder.h"
#include "weir/storage/local.h"

namespace weir {
namespace {

TEST(LocalPath, TakesEverySpellingAsItIsWritten) {
  EXPECT_EQ(LocalPath("lake/a:b"), "lake/a:b");
  EXPECT_EQ(LocalPath("12:30/data"), "12:30/data");
  EXPECT_EQ(LocalPath("file:/lake/a%20b"), "/lake/a%20b");
  EXPECT_EQ(LocalPath("file:///lake"), "/lake");
  EXPECT_EQ(LocalPath("FILE://localhost/lake"), "/lake");
  EXPECT_EQ(LocalPath("s3://bucket/key"), std::nullopt);
}

TEST(FileStore, ServesLocalFilesWithoutStartingS3) {
  const TempFolder folder;
  const auto store = MakeFileStore({{"s3.path-style-access", "true"}});
  const std::string uri = "file://" + folder / "new/a%20b";
  ASSERT_THAT(store->Write(uri, "first"), IsOk());
  EXPECT_EQ(ReadFile(folder / "new/a%20b").value(), "first");

  const std::string large(300'000, 'x');
  ASSERT_THAT(store->Upload(folder.Write("large", large), uri), IsOk());
  EXPECT_EQ(store->Read(uri).value(), large);
  EXPECT_EQ(*store->Open(uri).value()->GetSize(), std::ssize(large));

  EXPECT_THAT(store->Remove(uri), IsOk());
  EXPECT_THAT(store->Remove(uri), IsOk());
  EXPECT_THAT(store->Read(uri), FailsWith(kFileMissing, "a%20b"));
  EXPECT_THAT(store->Open(uri), FailsWith(kFileMissing, "a%20b"));
  EXPECT_FALSE(arrow::fs::IsS3Initialized());
}

TEST(FileStore, ListsFilesByNameWithTheirSizes) {
  const TempFolder folder;
  const auto store = MakeFileStore();
  for (const char* name : {"b", "a/deep/er", "a.txt"}) {
    ASSERT_THAT(store->Write(folder / name, name), IsOk());
  }
  using Files = std::vector<std::pair<std::string, std::int64_t>>;
  const auto list = [&](const char* name, ListDepth depth) {
    Files files;
    for (const std::vector<ListedFile> listed = store->List(folder / name, depth).value();
         const ListedFile& file : listed) {
      files.emplace_back(file.name, file.size);
    }
    return files;
  };
  EXPECT_EQ(list("", ListDepth::kRecursive), (Files{{"a.txt", 5}, {"a/deep/er", 9}, {"b", 1}}));
  EXPECT_EQ(list("", ListDepth::kOneLevel), (Files{{"a.txt", 5}, {"b", 1}}));
  EXPECT_EQ(list("missing", ListDepth::kRecursive), Files());
}

TEST(FileStore, ListsWhenAFileWasLastWritten) {
  const TempFolder folder;
  const timespec moment{.tv_sec = 1'700'000'000, .tv_nsec = 123'999'999};
  const std::array times = {moment, moment};
  ASSERT_EQ(utimensat(AT_FDCWD, folder.Write("a", "").c_str(), times.data(), 0), 0);
  const auto files = MakeFileStore()->List(folder / "", ListDepth::kOneLevel).value();
  EXPECT_EQ(files.at(0).modified_millis, 1'700'000'000'123);
}

TEST(FileStore, CreatesOnlyWhatIsAbsentAndMovesOnlyWhatIsThere) {
  const TempFolder folder;
  const auto store = MakeFileStore();
  EXPECT_TRUE(store->CreateIfAbsent(folder / "new/a", "first").value());
  EXPECT_FALSE(store->CreateIfAbsent(folder / "new/a", "second").value());
  ASSERT_THAT(store->Move(folder / "new/a", folder / "b"), IsOk());
  EXPECT_THAT(store->Move(folder / "new/a", folder / "b"), FailsWith(kFileMissing, "new/a"));
  EXPECT_EQ(store->Read(folder / "b").value(), "first");
}

TEST(FileStore, RefusesOtherSchemesByName) {
  EXPECT_THAT(MakeFileStore()->Read("gs://bucket/key"), FailsWith("not-supported", "'gs'"));
  EXPECT_THAT(CheckScheme("hdfs://node/lake"), FailsWith("not-supported", "'hdfs'"));
  EXPECT_THAT(CheckScheme("s3a://bucket/key"), IsOk());
}

}  // namespace
}  // namespace weir
