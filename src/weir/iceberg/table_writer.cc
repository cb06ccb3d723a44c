#include "weir/iceberg/table_writer.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <ranges>
#include <utility>

#include "weir/base/units.h"
#include "weir/iceberg/partitioner.h"
#include "weir/iceberg/row_grouper.h"

namespace weir::iceberg {
namespace {

using BatchPointer = std::shared_ptr<arrow::RecordBatch>;

constexpr std::int64_t kMostStreams = 8;
/// Ending a commit at fewer partitions would fill a backfill's table with files of a few rows.
constexpr std::int64_t kLeastCrowd = 10'000;

class UnpartitionedWriter final : public TableWriter {
 public:
  explicit UnpartitionedWriter(DataWriter writer) : writer_(std::move(writer)) {}

  Status Write(const arrow::RecordBatch& batch, std::span<const std::int64_t> tags) override {
    return writer_.Write(batch, tags);
  }
  Result<std::vector<NewFile>> Finish() override { return writer_.Finish(); }

 private:
  DataWriter writer_;
};

std::int64_t CountLeaves(const Schema& fields) {
  std::int64_t count = 0;
  for (const Field& field : fields) {
    count += field.type.is_nested() ? CountLeaves(field.type.children) : 1;
  }
  return count;
}

/// The batch, with a copy of `values` as one more column.
template <typename Number>
BatchPointer WithColumn(const arrow::RecordBatch& batch, std::span<const Number> values) {
  const auto type = sizeof(Number) == sizeof(std::int32_t) ? arrow::int32() : arrow::int64();
  arrow::FieldVector fields = batch.schema()->fields();
  fields.push_back(arrow::field("", type));
  arrow::ArrayDataVector columns = batch.column_data();
  auto copy = arrow::Buffer::FromVector(std::vector<Number>(values.begin(), values.end()));
  columns.push_back(arrow::ArrayData::Make(type, batch.num_rows(), {nullptr, std::move(copy)}, 0));
  return arrow::RecordBatch::Make(arrow::schema(std::move(fields)), batch.num_rows(),
                                  std::move(columns));
}

Status FinishInto(DataWriter& writer, std::vector<NewFile>& files) {
  WEIR_ASSIGN(std::vector<NewFile> finished, writer.FinishUnsynced());
  std::ranges::move(finished, std::back_inserter(files));
  return {};
}

/// A few partitions stream to open files. The rows of the others wait in a grouper, with their tags
/// and their partitions' numbers as more columns, and are written a partition at a time at the end.
class PartitionedWriter final : public TableWriter {
 public:
  PartitionedWriter(Schema schema, PartitionSpec spec, WriteOptions options,
                    Partitioner partitioner, std::int64_t buffer_bytes)
      : schema_(std::move(schema)),
        spec_(std::move(spec)),
        options_(std::move(options)),
        partitioner_(std::move(partitioner)),
        buffer_bytes_(buffer_bytes),
        waiting_(buffer_bytes / 2) {
    const std::int64_t leaves = CountLeaves(schema_);
    // What an open file needs to be of use, and what the metadata of a finished one takes.
    const std::int64_t stream_bytes = (2 * kMiB) + (leaves * 256 * kKiB);
    const std::int64_t metadata_bytes = (2 * kKiB) + (leaves * 64);
    most_streams_ = std::clamp<std::int64_t>(buffer_bytes / stream_bytes, 1, kMostStreams);
    crowd_ = std::max(buffer_bytes / metadata_bytes, kLeastCrowd);
  }

  Status Write(const arrow::RecordBatch& batch, std::span<const std::int64_t> tags) override {
    if (batch.num_rows() == 0) return {};
    const std::int32_t known = partitioner_.count();
    WEIR_ASSIGN(const std::span<const std::int32_t> numbers, partitioner_.Assign(batch));
    OpenStreams(known, numbers);
    const auto only = streams_.find(numbers.front());
    if (only != streams_.end() && std::ranges::count(numbers, only->first) == batch.num_rows()) {
      WEIR_TRY(only->second.Write(batch, tags));
    } else {
      WEIR_TRY(Distribute(
          tags.empty() ? WithColumn(batch, numbers) : WithColumn(*WithColumn(batch, tags), numbers),
          numbers));
    }
    return KeepStreamsWithin(waiting_.empty() ? buffer_bytes_ : buffer_bytes_ / 2);
  }

  Result<std::vector<NewFile>> Finish() override {
    std::vector<NewFile> files;
    files.reserve(partitioner_.count());
    for (auto& [number, writer] : streams_) WEIR_TRY(FinishInto(writer, files));
    streams_.clear();
    WEIR_TRY(WriteWaiting(files));
    partitioner_.Clear();
    WEIR_TRY(SyncFiles(files, options_));
    return files;
  }

  [[nodiscard]] bool is_crowded() const override { return partitioner_.count() >= crowd_; }

 private:
  [[nodiscard]] DataWriter WriterOf(std::int32_t number, std::int64_t memory_bytes) const {
    WriteOptions options = options_;
    options.parquet.row_group_bytes = std::min(options.parquet.row_group_bytes, memory_bytes);
    FileKind kind{.spec = spec_, .values = partitioner_.ValuesOf(number)};
    return {schema_, std::move(options), std::move(kind)};
  }

  /// For the partitions from `first_new` on, unless the batch is scattered over many.
  void OpenStreams(std::int32_t first_new, std::span<const std::int32_t> numbers) {
    if (first_new == partitioner_.count()) return;
    std::vector<std::int32_t> distinct;
    for (const std::int32_t number : numbers) {
      if (!std::ranges::contains(distinct, number)) distinct.push_back(number);
      if (std::ssize(distinct) > most_streams_) return;
    }
    for (const std::int32_t number : distinct) {
      if (number >= first_new && std::ssize(streams_) < most_streams_) {
        streams_.emplace(number, WriterOf(number, buffer_bytes_));
      }
    }
  }

  Status Distribute(const BatchPointer& marked, std::span<const std::int32_t> numbers) {
    constexpr std::int32_t kWaiting = -1;
    if (streams_.empty()) return waiting_.Add(marked);
    std::map<std::int32_t, std::vector<std::int32_t>> rows_of;
    for (std::int32_t row = 0; row < std::ssize(numbers); ++row) {
      rows_of[streams_.contains(numbers[row]) ? numbers[row] : kWaiting].push_back(row);
    }
    for (const auto& [number, rows] : rows_of) {
      WEIR_ASSIGN(BatchPointer taken, rows_of.size() == 1 ? marked : TakeRows(marked, rows));
      WEIR_TRY(number == kWaiting ? waiting_.Add(std::move(taken))
                                  : WriteMarked(*taken, streams_.at(number)));
    }
    return {};
  }

  Status WriteMarked(const arrow::RecordBatch& marked, DataWriter& writer) const {
    arrow::FieldVector fields = marked.schema()->fields();
    arrow::ArrayDataVector columns = marked.column_data();
    std::span<const std::int64_t> tags;
    if (columns.size() == schema_.size() + 2) {
      tags = std::span(columns[schema_.size()]->GetValues<std::int64_t>(1), marked.num_rows());
    }
    fields.resize(schema_.size());
    columns.resize(schema_.size());
    return writer.Write(*arrow::RecordBatch::Make(arrow::schema(std::move(fields)),
                                                  marked.num_rows(), std::move(columns)),
                        tags);
  }

  Status KeepStreamsWithin(std::int64_t limit) {
    const auto writers = std::views::values(streams_);
    for (std::size_t tries = 0; tries < streams_.size(); ++tries) {
      std::int64_t held = 0;
      for (const DataWriter& writer : writers) held += writer.held_bytes();
      if (held <= limit) break;
      WEIR_TRY((*std::ranges::max_element(writers, {}, &DataWriter::held_bytes)).Release());
    }
    return {};
  }

  Status WriteWaiting(std::vector<NewFile>& files) {
    std::optional<DataWriter> writer;
    std::int32_t current = -1;
    WEIR_TRY(waiting_.Drain([&](std::int32_t number, const BatchPointer& marked) -> Status {
      if (std::exchange(current, number) != number) {
        if (writer) WEIR_TRY(FinishInto(*writer, files));
        writer = WriterOf(number, buffer_bytes_ / 2);
      }
      return WriteMarked(*marked, *writer);
    }));
    return writer ? FinishInto(*writer, files) : Status();
  }

  Schema schema_;
  PartitionSpec spec_;
  WriteOptions options_;
  Partitioner partitioner_;
  std::int64_t buffer_bytes_;
  std::int64_t most_streams_ = 1;
  std::int64_t crowd_ = 0;
  /// By their partitions' numbers.
  std::map<std::int32_t, DataWriter> streams_;
  RowGrouper waiting_;
};

}  // namespace

Result<std::unique_ptr<TableWriter>> TableWriter::Make(const Schema& schema,
                                                       const PartitionSpec& spec,
                                                       WriteOptions options,
                                                       std::int64_t buffer_bytes) {
  if (spec.fields.empty()) {
    options.parquet.row_group_bytes = std::min(options.parquet.row_group_bytes, buffer_bytes);
    FileKind kind{.spec = spec};
    return std::make_unique<UnpartitionedWriter>(
        DataWriter(schema, std::move(options), std::move(kind)));
  }
  WEIR_ASSIGN(Partitioner partitioner, Partitioner::Make(schema, spec));
  return std::make_unique<PartitionedWriter>(schema, spec, std::move(options),
                                             std::move(partitioner), buffer_bytes);
}

}  // namespace weir::iceberg
