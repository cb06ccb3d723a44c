#include "weir/iceberg/position_deletes.h"

#include <arrow/array.h>
#include <arrow/builder.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <utility>

#include "weir/base/arrow_status.h"
#include "weir/columnar/arrow_type.h"
#include "weir/format/parquet/reader.h"
#include "weir/iceberg/errors.h"
#include "weir/iceberg/file_rows.h"

namespace weir::iceberg {
namespace {

constexpr int kDeletedPositionId = 2147483545;
constexpr std::int64_t kBatchRows = 8192;

Schema DeleteSchema() {
  Schema schema = {{"file_path", Type::Of(TypeKind::kString), true},
                   {"pos", Type::Of(TypeKind::kInt64), true}};
  schema[0].id = kDeletedPathId;
  schema[1].id = kDeletedPositionId;
  return schema;
}

void SortWithoutRepeats(std::vector<std::int64_t>& positions) {
  if (positions.empty()) return;
  const auto [least, most] = std::ranges::minmax(positions);
  if (least < 0 || most / 64 >= std::ssize(positions)) {
    std::ranges::sort(positions);
    positions.erase(std::ranges::unique(positions).begin(), positions.end());
    return;
  }
  // They are so dense that a bit for each row is less than they take.
  std::vector<std::uint64_t> words((most / 64) + 1);
  for (const std::int64_t row : positions) words[row / 64] |= std::uint64_t{1} << (row % 64);
  positions.clear();
  for (std::int64_t i = 0; i < std::ssize(words); ++i) {
    for (std::uint64_t word = words[i]; word != 0; word &= word - 1) {
      positions.push_back((i * 64) + std::countr_zero(word));
    }
  }
}

Status WriteSorted(const RowsByFile& rows, DataWriter& writer) {
  constexpr std::string_view kAction = "collect deletes";
  const std::shared_ptr<arrow::Schema> schema = ToArrow(DeleteSchema());
  arrow::StringBuilder paths;
  arrow::Int64Builder numbers;
  const auto flush = [&]() -> Status {
    const std::int64_t count = numbers.length();
    WEIR_ASSIGN(const auto path_column, FromArrow(paths.Finish(), kAction));
    WEIR_ASSIGN(const auto number_column, FromArrow(numbers.Finish(), kAction));
    return writer.Write(*arrow::RecordBatch::Make(schema, count, {path_column, number_column}));
  };
  for (const auto& [uri, positions] : rows) {
    for (const std::int64_t position : positions) {
      WEIR_TRY(FromArrow(paths.Append(uri) & numbers.Append(position), kAction));
      if (numbers.length() == kBatchRows) WEIR_TRY(flush());
    }
  }
  return numbers.length() == 0 ? Status() : flush();
}

}  // namespace

Status ForEachPositionDelete(
    FileStore& store, const LiveFile& deletes,
    const std::function<void(std::string_view uri, std::int64_t position)>& visit) {
  WEIR_TRY(CheckParquet(deletes));
  WEIR_ASSIGN(auto file, store.Open(deletes.uri));
  WEIR_ASSIGN(const auto reader, ParquetReader::Open(std::move(file), DeleteSchema(), deletes.uri));
  while (true) {
    WEIR_ASSIGN(const auto batch, reader->Next());
    if (!batch) return {};
    const auto paths = std::static_pointer_cast<arrow::StringArray>(batch->column(0));
    const auto positions = std::static_pointer_cast<arrow::Int64Array>(batch->column(1));
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
      visit(paths->GetView(row), positions->Value(row));
    }
  }
}

Result<RowsByFile> ReadPositionDeletes(FileStore& store, const LiveFile& deletes) {
  RowsByFile rows;
  auto last = rows.end();
  WEIR_TRY(ForEachPositionDelete(store, deletes, [&](std::string_view uri, std::int64_t position) {
    if (last == rows.end() || last->first != uri) last = rows.try_emplace(std::string(uri)).first;
    last->second.push_back(position);
  }));
  for (auto& [uri, positions] : rows) SortWithoutRepeats(positions);
  return rows;
}

Result<std::vector<NewFile>> WritePositionDeletes(std::map<Partition, RowsByFile> rows,
                                                  const TableMetadata& table) {
  std::vector<NewFile> files;
  if (rows.empty()) return files;
  for (auto& [partition, own] : rows) {
    WEIR_ASSIGN(auto written, WriteUnsyncedPositionDeletes(std::move(own), partition, table));
    std::ranges::move(written, std::back_inserter(files));
  }
  WEIR_ASSIGN(const WriteOptions options, ReadWriteOptions(table.properties, table.location));
  WEIR_TRY(SyncFiles(files, options));
  return files;
}

Result<std::vector<NewFile>> WriteUnsyncedPositionDeletes(RowsByFile rows,
                                                          const Partition& partition,
                                                          const TableMetadata& table) {
  std::erase_if(rows, [](const auto& entry) { return entry.second.empty(); });
  for (auto& [uri, positions] : rows) SortWithoutRepeats(positions);
  const auto spec = table.specs.find(partition.spec_id);
  if (spec == table.specs.end()) {
    return Damaged(table.location, fmt::format("it has no partition spec {}", partition.spec_id));
  }
  WEIR_ASSIGN(WriteOptions options, ReadWriteOptions(table.properties, table.location));
  FileKind kind{
      .content = FileContent::kPositionDeletes, .spec = spec->second, .values = partition.values};
  DataWriter writer(DeleteSchema(), std::move(options), std::move(kind));
  WEIR_TRY(WriteSorted(rows, writer));
  WEIR_ASSIGN(std::vector<NewFile> files, writer.FinishUnsynced());
  if (rows.size() == 1) {
    for (NewFile& file : files) file.data.referenced_file = rows.begin()->first;
  }
  return files;
}

}  // namespace weir::iceberg
