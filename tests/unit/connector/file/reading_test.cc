#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>
#include <filesystem>
#include <future>
#include <random>
#include <thread>

#include "connector/file/source_fixture.h"
#include "weir/storage/local.h"

namespace weir {
namespace {

using namespace std::string_view_literals;
using testing::ElementsAre;
using testing::IsEmpty;

using FileReading = FileSourceTest;

TEST_F(FileReading, PassesOverMarksAndBlankLines) {
  const std::string text = "\xef\xbb\xbf{1}\r\n\r\n \t\n{2}\n\xef\xbb\xbf{3}\n\n ";
  const std::string path = folder_.Write("a", text);
  ASSERT_THAT(Open("a"), IsOk());
  EXPECT_EQ(source_->health().lag_bytes, std::ssize(text));
  auto reader = NewReader();
  ASSERT_EQ(NextChunk(*reader).records.size(), 3);
  EXPECT_EQ(reader->Locate(1), path + " line 4 (offset 1)");

  EXPECT_THAT(Land("a"), ElementsAre("0:{1}", "1:{2}", "2:{3}"));
  EXPECT_EQ(stored_.files.at(path), PositionAfter(text, 3, true));
  EXPECT_EQ(source_->health().lag_bytes, 0);
}

TEST_F(FileReading, ReadsFoldersInOrderWithoutHiddenNames) {
  for (const char* name : {"b", "a/z", "a/_skip", ".hidden/x", "_weir/y", "c.txt", "empty/.keep"}) {
    folder_.Write(name, fmt::format("{}\n", name));
  }
  std::filesystem::create_symlink("b", folder_ / "link");
  std::filesystem::create_directory_symlink("..", folder_ / "a/loop");
  EXPECT_THAT(Land(""), ElementsAre("0:a/z", "0:b", "0:c.txt"));
  EXPECT_THAT(Land("empty"), IsEmpty());
}

TEST_F(FileReading, ExpandsGlobs) {
  for (const char* name : {"1.json", "2.txt", "_3.json", "a/4.json", "a/b/5.json", "[x].log"}) {
    folder_.Write(name, fmt::format("<{}>\n", name));
  }
  const auto afresh = [&](const char* pattern) {
    stored_ = {};
    return Land(pattern);
  };
  EXPECT_THAT(afresh("*.json"), ElementsAre("0:<1.json>"));
  EXPECT_THAT(afresh("_*"), ElementsAre("0:<_3.json>"));
  EXPECT_THAT(afresh("?/[0-9].json"), ElementsAre("0:<a/4.json>"));
  EXPECT_THAT(afresh("**/*.json"), ElementsAre("0:<1.json>", "0:<a/4.json>", "0:<a/b/5.json>"));
  EXPECT_THAT(afresh("[x].log"), ElementsAre("0:<[x].log>"));
  EXPECT_THAT(Open("*.csv"), FailsWith("input-missing", "no file matches"));
  EXPECT_THAT(Open("absent"), FailsWith("input-missing", "absent"));
}

TEST_F(FileReading, RefusesAPathThatIsNotUtf8) {
  folder_.Write("caf\xe9", "{}\n");
  EXPECT_THAT(Open(""), FailsWith("input-name", "caf"));
}

TEST_F(FileReading, RefusesOtherFormatsByName) {
  const auto read = [&](std::string_view bytes) {
    stored_ = {};
    folder_.Write("a", bytes);
    return TryRun("a");
  };
  EXPECT_THAT(read("\xff\xfe\0\0{\0\0\0"sv), FailsWith("input-format", "UTF-32"));
  EXPECT_THAT(read("BZh91AY"), FailsWith("input-format", "bzip2"));
  EXPECT_THAT(read("[INFO] started\n{}\n"), IsOk());
  EXPECT_THAT(read("[{}]\n{}"), IsOk());
}

TEST_F(FileReading, AnArraysPositionStandsAfterItsLastRecord) {
  const std::string path = folder_.Write("a", "[\n{\"a\": \"]\"},\n 12\n]\n");
  EXPECT_THAT(Land("a"), ElementsAre("0:{\"a\": \"]\"}", "1:12"));
  EXPECT_EQ(stored_.files.at(path), PositionAfter("[\n{\"a\": \"]\"},\n 12", 2, true));
  EXPECT_THAT(Land("a"), IsEmpty());
  folder_.Append("a", "[\"b\", []]");
  EXPECT_THAT(Land("a"), ElementsAre("2:\"b\"", "3:[]"));
}

TEST_F(FileReading, PositionsInUtf16CountItsTextInUtf8) {
  const std::string path = folder_.Write("a", "\xff\xfe\xe9\0\n\0"sv);
  EXPECT_THAT(Land("a"), ElementsAre("0:é"));
  EXPECT_EQ(stored_.files.at(path), PositionAfter("\xef\xbb\xbfé\n", 1, true));
}

TEST_F(FileReading, AGapBetweenRecordsIsNotHeldWhole) {
  folder_.Write("a", "{\n}" + std::string(5 * kMiB, ' ') + "{}");
  EXPECT_THAT(Land("a"), ElementsAre("0:{\n}", "1:{}"));
}

class Compressed : public FileSourceTest,
                   public testing::WithParamInterface<arrow::Compression::type> {};

TEST_P(Compressed, MembersJoinAndPositionsCountTheirText) {
  const std::string path =
      folder_.Write("no-ending", Compress("a\nb", GetParam()) + Compress("", GetParam()) +
                                     Compress("c\n", GetParam()));
  EXPECT_THAT(Land("no-ending"), ElementsAre("0:a", "1:bc"));
  EXPECT_EQ(stored_.files.at(path), PositionAfter("a\nbc\n", 2, true));
  folder_.Append("no-ending", Compress("d\n", GetParam()));
  EXPECT_THAT(Land("no-ending"), ElementsAre("2:d"));
}

TEST_P(Compressed, ATruncatedFileGoesOnOnceItIsWhole) {
  const std::string text = NumberedLines(100'000);
  const std::string whole = Compress(text, GetParam());
  const std::string path = folder_.Write("a", whole.substr(0, whole.size() - 3));
  EXPECT_THAT(TryRun("a"), FailsWith("input-damaged", "ends too early"));
  const FilePosition reached = stored_.files.at(path);
  EXPECT_FALSE(reached.finished);

  folder_.Write("a", whole);
  EXPECT_EQ(std::ssize(Land("a")), 100'000 - reached.records);
  EXPECT_EQ(stored_.files.at(path), PositionAfter(text, 100'000, true));
}

TEST_P(Compressed, BytesAfterTheLastMemberAreAnError) {
  folder_.Write("a", Compress("a\n", GetParam()) + "plain text\n");
  EXPECT_THAT(TryRun("a"), FailsWith("input-damaged", "cannot decompress"));
}

INSTANTIATE_TEST_SUITE_P(Codecs, Compressed,
                         testing::Values(arrow::Compression::GZIP, arrow::Compression::ZSTD));

TEST_F(FileReading, AnUnterminatedLineWaitsForItsRestAndHoldsUpNoOtherFile) {
  const std::string path = folder_.Write("a", "one\ntw");
  folder_.Write("b", "other\n");
  ASSERT_THAT(Open(""), IsOk());
  auto reader = NewReader();
  EXPECT_FALSE(NextChunk(*reader).may_grow);
  EXPECT_TRUE(reader->Accept(1));
  EXPECT_TRUE(NextChunk(*reader).may_grow);
  EXPECT_TRUE(reader->Accept(0));
  EXPECT_THAT(Drain().value(), ElementsAre("0:other"));
  EXPECT_EQ(stored_.files.at(path), PositionAfter("one\n", 1, false));

  folder_.Append("a", "o");
  EXPECT_THAT(Land(""), ElementsAre("1:two"));
  folder_.Append("a", "\nthree\n");
  EXPECT_THAT(Land(""), ElementsAre("2:three"));
}

TEST_F(FileReading, KeepsOneByteTooManyOfAnOversizedLine) {
  const std::string text = "a\n" + std::string(kMaxRecordBytes + kChunkBytes, 'x') + "\nb\nc\n";
  const std::string path = folder_.Write("a", text);
  ASSERT_THAT(Open("a"), IsOk());
  auto reader = NewReader();
  for (const std::size_t size : {std::int64_t{1}, kMaxRecordBytes + 1, std::int64_t{1}}) {
    EXPECT_EQ(NextChunk(*reader).records[0].value.value_or("").size(), size);
    EXPECT_TRUE(reader->Accept(1));
  }
  EXPECT_EQ(source_->positions().files.at(path),
            PositionAfter(std::string_view(text).substr(0, text.size() - 2), 3, false));
}

TEST_F(FileReading, ReadsUpToTheSizeSeenAtOpening) {
  folder_.Write("a", NumberedLines(100'000));
  ASSERT_THAT(Open("a"), IsOk());
  auto reader = NewReader();
  EXPECT_TRUE(reader->Accept(NextChunk(*reader).records.size()));
  folder_.Append("a", "late\n");
  EXPECT_EQ(Drain().value().back(), "99999:99999");
}

TEST_F(FileReading, NoticesARotationDuringTheRun) {
  folder_.Write("a", "1\n");
  folder_.Write("b", "2\n");
  ASSERT_THAT(Open(""), IsOk());
  std::filesystem::copy(folder_ / "a", folder_ / "_new");
  std::filesystem::rename(folder_ / "_new", folder_ / "b");
  EXPECT_THAT(Drain(), FailsWith("input-changed", "b was replaced"));
}

TEST_F(FileReading, APartlyAcceptedChunkEndsTheInput) {
  const std::string path = folder_.Write("a", NumberedLines(3 * kChunkRecords));
  folder_.Write("b", "never\n");
  ASSERT_THAT(Open(""), IsOk());
  auto first = NewReader();
  auto second = NewReader();
  EXPECT_EQ(NextChunk(*first).records.size(), kChunkRecords);
  EXPECT_EQ(NextChunk(*second).records[0].offset, kChunkRecords);
  auto later = std::async(std::launch::async, [&] { return second->Accept(kChunkRecords); });
  EXPECT_TRUE(first->Accept(2));
  EXPECT_FALSE(later.get());
  EXPECT_TRUE(NextChunk(*second).last);
  EXPECT_THAT(source_->positions().files,
              ElementsAre(std::pair(path, PositionAfter("0\n1\n", 2, false))));
}

TEST_F(FileReading, AnAbandonedChunkFreesTheLaterOnesAndSparesTheEarlier) {
  const std::string path = folder_.Write("a", NumberedLines(4 * kChunkRecords));
  ASSERT_THAT(Open("a"), IsOk());
  std::array readers = {NewReader(), NewReader(), NewReader()};
  for (const auto& reader : readers) NextChunk(*reader);
  auto later = std::async(std::launch::async, [&] { return readers[2]->Accept(kChunkRecords); });
  readers[1].reset();
  EXPECT_FALSE(later.get());
  EXPECT_TRUE(readers[0]->Accept(kChunkRecords));
  EXPECT_EQ(source_->positions().files.at(path).records, kChunkRecords);
}

TEST_F(FileReading, ManyReadersSeeEachRecordOnceWhateverItsLength) {
  std::mt19937 random(7);  // NOLINT(*-msc51-cpp,*-msc32-c,*-random-generator-seed)
  Lines expected;
  std::string text;
  for (int n = 0; n < 60'000; ++n) {
    const std::size_t padding = random() % 10'000 == 0 ? 3 * kChunkBytes : random() % 300;
    expected.push_back(std::to_string(n) + std::string(padding, '.'));
    text += expected.back() + std::array{"\n", "\r\n", "\n\n"}.at(random() % 3);
  }
  const std::string path = folder_.Write("a", text);
  ASSERT_THAT(Open("a"), IsOk());

  std::atomic<std::size_t> matching = 0;
  const auto work = [&](const std::unique_ptr<Reader>& reader) {
    for (Chunk chunk = NextChunk(*reader); !chunk.last; chunk = NextChunk(*reader)) {
      for (const Record& record : chunk.records) {
        if (record.value == expected.at(record.offset)) ++matching;
      }
      EXPECT_TRUE(reader->Accept(chunk.records.size()));
    }
  };
  std::vector<std::jthread> workers(4);
  for (std::jthread& worker : workers) worker = std::jthread(work, NewReader());
  workers.clear();
  EXPECT_EQ(matching, expected.size());
  EXPECT_EQ(source_->positions().files.at(path), PositionAfter(text, 60'000, true));
}

TEST_F(FileReading, ASlowPipeYieldsWhatItHasAndKeepsNoPosition) {
  ASSERT_EQ(mkfifo((folder_ / "pipe").c_str(), 0600), 0);
  ASSERT_THAT(Open("pipe"), IsOk());
  auto reader = NewReader();
  const Chunk before_any_writer = reader->Read().value();
  EXPECT_TRUE(before_any_writer.records.empty() && !before_any_writer.last);
  {
    const LocalFile pipe = LocalFile::Open(folder_ / "pipe", O_RDWR).value();
    ASSERT_THAT(pipe.Write("a\nb"), IsOk());
    EXPECT_EQ(NextChunk(*reader).records[0].value, "a");
    EXPECT_TRUE(reader->Accept(1));
    ASSERT_THAT(pipe.Write("c"), IsOk());
  }
  const Chunk rest = NextChunk(*reader);
  EXPECT_EQ(rest.records[0].value, "bc");
  EXPECT_FALSE(rest.may_grow);
  EXPECT_TRUE(reader->Accept(1));
  EXPECT_TRUE(NextChunk(*reader).last);
  EXPECT_EQ(source_->positions(), Positions());
  EXPECT_EQ(source_->health().lag_bytes, std::nullopt);
  EXPECT_THAT(Open("pipe", "latest"), FailsWith("bad-start", "has no positions"));
}

}  // namespace
}  // namespace weir
