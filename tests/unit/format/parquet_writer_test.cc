#include <arrow/api.h>
#include <parquet/file_reader.h>
#include <parquet/page_index.h>

#include <filesystem>
#include <random>

#include "support/matchers.h"
#include "weir/base/random.h"
#include "weir/columnar/arrow_type.h"
#include "weir/format/parquet/writer.h"

namespace weir {
namespace {

using Values = std::vector<std::optional<std::int64_t>>;

/// Writes slices of one array, so that none begins where its buffers do.
void Write(const std::string& path, const Values& values) {
  const Schema schema = {{.name = "n", .type = Type::Of(TypeKind::kInt64)}};
  arrow::Int64Builder builder;
  for (const auto& value : values) ASSERT_TRUE(builder.AppendOrNull(value).ok());
  const auto batch =
      arrow::RecordBatch::Make(ToArrow(schema), std::ssize(values), {*builder.Finish()});
  const auto writer = ParquetWriter::Create(path, schema, {});
  ASSERT_THAT(writer, IsOk());
  constexpr std::int64_t kRows = 3001;
  for (std::int64_t first = 0; first < batch->num_rows(); first += kRows) {
    ASSERT_THAT((*writer)->Write(*batch->Slice(first, kRows)), IsOk());
  }
  ASSERT_THAT((*writer)->Close(), IsOk());
}

void ExpectTruePageIndex(const Values& values) {
  const std::string path = testing::TempDir() + NewUuid();
  Write(path, values);
  const auto file = parquet::ParquetFileReader::OpenFile(path);
  std::filesystem::remove(path);
  const auto group = file->GetPageIndexReader()->RowGroup(0);
  const auto index = std::static_pointer_cast<parquet::Int64ColumnIndex>(group->GetColumnIndex(0));
  const auto pages = group->GetOffsetIndex(0)->page_locations();
  ASSERT_GT(pages.size(), 4);
  for (std::size_t page = 0; page < pages.size(); ++page) {
    const auto first = values.begin() + pages[page].first_row_index;
    const auto end =
        page + 1 < pages.size() ? values.begin() + pages[page + 1].first_row_index : values.end();
    std::vector<std::int64_t> present;
    for (const auto& value : std::ranges::subrange(first, end)) {
      if (value) present.push_back(*value);
    }
    EXPECT_EQ(index->null_counts()[page], end - first - std::ssize(present));
    ASSERT_EQ(index->null_pages()[page], present.empty());
    if (present.empty()) continue;
    EXPECT_EQ(index->min_values()[page], std::ranges::min(present));
    EXPECT_EQ(index->max_values()[page], std::ranges::max(present));
  }
}

TEST(ParquetWriter, ThePageIndexTellsWhatEachPageHolds) {
  std::mt19937 random(1);
  // With a dictionary, and without.
  for (const std::int64_t spread : {50, 1'000'000'000}) {
    Values values(150'000);
    for (std::int64_t row = 0; row < std::ssize(values); ++row) {
      if (row / 50'000 == 1 || random() % 5 == 0) continue;
      values[row] = static_cast<std::int64_t>(random() % spread) - (row / 1000);
    }
    ExpectTruePageIndex(values);
  }
}

}  // namespace
}  // namespace weir
