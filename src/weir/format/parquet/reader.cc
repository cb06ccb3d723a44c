#include "weir/format/parquet/reader.h"

#include <arrow/api.h>
#include <fmt/format.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <exception>
#include <set>
#include <span>
#include <utility>

#include "weir/base/arrow_status.h"
#include "weir/base/limits.h"
#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/format/parquet/allowance.h"
#include "weir/format/parquet/reader_conform.h"
#include "weir/format/parquet/reader_projection.h"

namespace weir {
namespace {

using parquet::arrow::FileReader;

constexpr std::int64_t kBatchRows = 8192;
constexpr std::int64_t kBatchBytes = 8 * kMiB;
constexpr std::int64_t kColumnBufferBytes = 1 * kMiB;

std::unexpected<Error> Unreadable(const std::string& name, std::string_view reason) {
  std::string message = fmt::format("cannot read the Parquet file {}: {}", Printable(name), reason);
  if (IsS3Outage(reason))
    return Fail(ErrorKind::kUnavailable, "s3-unavailable", std::move(message));
  return Fail(ErrorKind::kExternal, std::string(kParquetUnreadable), std::move(message));
}

std::unexpected<Error> Failed(const std::string& name, const arrow::Status& status) {
  if (!status.IsOutOfMemory()) return Unreadable(name, Printable(status.message()));
  return Fail(ErrorKind::kExternal, "out-of-memory",
              fmt::format("there is no memory to read the Parquet file {}", Printable(name)),
              "use fewer threads, or set a lower --memory-limit");
}

/// Calls the Parquet library, which reports some faults by status and others by exception.
template <typename Call>
auto Guarded(const std::string& name, const Call& call)
    -> Result<typename decltype(call())::ValueType> {
  try {
    auto result = call();
    if (!result.ok()) return Failed(name, result.status());
    return std::move(result).ValueUnsafe();
  } catch (const std::exception& error) {
    const auto* const failed = dynamic_cast<const parquet::ParquetStatusException*>(&error);
    if (failed != nullptr && failed->status().IsOutOfMemory())
      return Failed(name, failed->status());
    return Unreadable(name, Printable(error.what()));
  }
}

Result<std::unique_ptr<FileReader>> OpenFile(
    std::shared_ptr<arrow::io::RandomAccessFile> file, const std::string& name,
    arrow::TimeUnit::type int96_unit = arrow::TimeUnit::MICRO) {
  // By default a whole row group would be fetched at once.
  parquet::ReaderProperties streaming(pq::Allowance::pool());
  streaming.enable_buffered_stream();
  streaming.set_buffer_size(kColumnBufferBytes);
  streaming.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties properties;
  properties.set_pre_buffer(false);
  properties.set_arrow_extensions_enabled(true);
  properties.set_coerce_int96_timestamp_unit(int96_unit);
  return Guarded(name, [&] {
    return FileReader::Make(pq::Allowance::pool(),
                            parquet::ParquetFileReader::Open(std::move(file), streaming),
                            properties);
  });
}

arrow::FieldVector StoredFields(const FileReader& file) {
  arrow::FieldVector fields;
  for (const auto& column : file.manifest().schema_fields) fields.push_back(column.field);
  return fields;
}

/// The leaves of the top-level columns that `schema` reads.
std::vector<int> NeededLeaves(const FileReader& file, const Schema& schema) {
  const arrow::FieldVector stored = StoredFields(file);
  std::set<int> leaves;
  for (std::size_t next = 0; const Field& field : schema) {
    if (const auto index = FindStored(stored, field, next)) {
      next = *index + 1;
      AddLeaves(file.manifest().schema_fields[*index], leaves);
    }
  }
  return {leaves.begin(), leaves.end()};
}

/// Fewer where rows are large.
std::int64_t RowsPerBatch(const parquet::RowGroupMetaData& group) {
  const std::int64_t row_bytes =
      std::max<std::int64_t>(group.total_byte_size() / group.num_rows(), 1);
  return std::clamp<std::int64_t>(kBatchBytes / row_bytes, 1, kBatchRows);
}

/// What reading one batch may take. A large file may have a large page open in each column.
Result<std::int64_t> AllowanceFor(arrow::io::RandomAccessFile& file, const std::string& name) {
  constexpr std::int64_t kUsualRatio = 16;
  WEIR_ASSIGN(const std::int64_t size, Guarded(name, [&] { return file.GetSize(); }));
  return std::max(kMaxExpandedBatchBytes, kUsualRatio * size);
}

std::unexpected<Error> TooLarge(const std::string& name, std::string_view part,
                                std::int64_t allowance) {
  return Unreadable(
      name, fmt::format("{} expands to more than the limit of {}", part, FormatSize(allowance)));
}

/// Where a reader begins, and what it may take.
struct Bounds {
  std::int64_t first_row = 0;
  /// For a batch, which is read again in fewer rows if it needs more.
  std::int64_t batch_bytes = 0;
  /// For a batch of one row.
  std::int64_t row_bytes = 0;
};

/// Reads a row group at a time, since Arrow cannot join the dictionaries of a nested column.
class StreamingReader final : public ParquetReader {
 public:
  StreamingReader(std::unique_ptr<FileReader> file, Projection projection, Bounds bounds,
                  std::string name)
      : file_(std::move(file)),
        footer_(file_->parquet_reader()->metadata()),
        projection_(std::move(projection)),
        bounds_(bounds),
        next_row_(bounds.first_row),
        name_(std::move(name)) {}

  [[nodiscard]] std::int64_t row_count() const override { return footer_->num_rows(); }

  Result<std::shared_ptr<arrow::RecordBatch>> Next() override {
    while (true) {
      WEIR_ASSIGN(const bool found, Guarded(name_, [&] { return FindGroup(); }));
      if (!found) return nullptr;
      const std::int64_t allowed = batch_rows_ == 1 ? bounds_.row_bytes : bounds_.batch_bytes;
      const pq::Allowance allowance(allowed);
      Result<std::shared_ptr<arrow::RecordBatch>> batch = ReadBatch();
      if (allowance.exceeded()) {
        if (batch_rows_ == 1) return TooLarge(name_, fmt::format("row {}", read_row_ + 1), allowed);
        constexpr std::int64_t kFewer = 32;
        batch_rows_ = std::max<std::int64_t>(batch_rows_ / kFewer, 1);
        batches_.reset();
      } else if (!batch || *batch) {
        return batch;
      }
    }
  }

 private:
  /// Moves on to the group that holds the next row, unless one is being read. False after the last.
  arrow::Result<bool> FindGroup() {
    while (batch_rows_ == 0) {
      if (group_ + 1 == footer_->num_row_groups()) return false;
      const auto group = footer_->RowGroup(++group_);
      group_start_ = group_end_;
      group_end_ += std::clamp<std::int64_t>(group->num_rows(), 0, INT64_MAX - group_end_);
      if (group_end_ > std::max(next_row_, group_start_)) batch_rows_ = RowsPerBatch(*group);
    }
    return true;
  }

  /// Null if the group has ended, or the batch lay before the next row.
  Result<std::shared_ptr<arrow::RecordBatch>> ReadBatch() {
    WEIR_ASSIGN(const auto stored, Guarded(name_, [&] { return ReadStored(); }));
    if (!stored) {
      batches_.reset();
      batch_rows_ = 0;
      group_end_ = read_row_;
      return nullptr;
    }
    const std::int64_t skipped = next_row_ - read_row_;
    if (skipped >= stored->num_rows()) {
      read_row_ += stored->num_rows();
      return nullptr;
    }
    auto batch = Conform(*stored, projection_.schema);
    if (!batch) return Unreadable(name_, batch.error().message);
    next_row_ = read_row_ += stored->num_rows();
    return skipped > 0 ? (*batch)->Slice(skipped) : *batch;
  }

  arrow::Result<std::shared_ptr<arrow::RecordBatch>> ReadStored() {
    if (!batches_) {
      read_row_ = group_start_;
      file_->set_batch_size(batch_rows_);
      ARROW_ASSIGN_OR_RAISE(batches_, file_->GetRecordBatchReader({group_}, projection_.leaves));
    }
    return batches_->Next();
  }

  /// Outlives `batches_`, which reads through it.
  std::unique_ptr<FileReader> file_;
  std::shared_ptr<parquet::FileMetaData> footer_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  Projection projection_;
  Bounds bounds_;
  int group_ = -1;
  /// 0 between groups.
  std::int64_t batch_rows_ = 0;
  // Rows of the file: the group's, the one that `batches_` is at, and the one to yield next.
  std::int64_t group_start_ = 0;
  std::int64_t group_end_ = 0;
  std::int64_t read_row_ = 0;
  std::int64_t next_row_;
  std::string name_;
};

/// Arrow gives all INT96 timestamps of a file in one unit, and in silence cuts what is finer, or
/// wraps what is beyond its range. So look first.
arrow::Result<bool> Int96NeedsNanos(parquet::ParquetFileReader& file,
                                    const std::vector<int>& leaves) {
  constexpr std::int64_t kLastNanoDay = 106'750;
  std::vector<parquet::Int96> values(kBatchRows);
  std::vector<std::int16_t> levels(kBatchRows);
  std::vector<std::int16_t> repeats(kBatchRows);
  bool finer = false;
  for (const int leaf : leaves) {
    if (file.metadata()->schema()->Column(leaf)->physical_type() != parquet::Type::INT96) continue;
    for (int group = 0; group < file.metadata()->num_row_groups(); ++group) {
      const auto column =
          std::static_pointer_cast<parquet::Int96Reader>(file.RowGroup(group)->Column(leaf));
      std::int64_t count = 0;
      while (column->ReadBatch(kBatchRows, levels.data(), repeats.data(), values.data(), &count) >
             0) {
        for (const parquet::Int96& value : std::span(values).first(count)) {
          const auto [day, nanos] = parquet::DecodeInt96Timestamp(value);
          if (std::abs(static_cast<std::int64_t>(day)) > kLastNanoDay) return false;
          finer = finer || nanos % 1000 != 0;
        }
      }
    }
  }
  return finer;
}

}  // namespace

Result<std::unique_ptr<ParquetReader>> ParquetReader::Open(
    std::shared_ptr<arrow::io::RandomAccessFile> file, const Schema& schema,
    const std::string& name) {
  WEIR_ASSIGN(const std::int64_t allowed, AllowanceFor(*file, name));
  WEIR_ASSIGN(std::unique_ptr<FileReader> reader, OpenFile(std::move(file), name));
  Projection projection{.schema = schema, .leaves = NeededLeaves(*reader, schema)};
  // A row that is in a table must be read, whatever it takes.
  const Bounds bounds{.batch_bytes = allowed, .row_bytes = INT64_MAX / 2};
  return std::make_unique<StreamingReader>(std::move(reader), std::move(projection), bounds, name);
}

Result<std::unique_ptr<ParquetReader>> ParquetReader::OpenRows(
    std::shared_ptr<arrow::io::RandomAccessFile> file, const Schema& fields, std::int64_t first_row,
    const std::string& name) {
  WEIR_ASSIGN(std::unique_ptr<FileReader> reader, OpenFile(file, name));
  WEIR_ASSIGN(Projection projection, Project(reader->manifest(), fields, name));
  const auto look = [&] { return Int96NeedsNanos(*reader->parquet_reader(), projection.leaves); };
  WEIR_ASSIGN(const std::int64_t allowed, AllowanceFor(*file, name));
  const pq::Allowance allowance(allowed);
  const Result<bool> looked = Guarded(name, look);
  if (allowance.exceeded()) return TooLarge(name, "a page", allowed);
  WEIR_ASSIGN(const bool nanos, looked);
  if (nanos) {
    WEIR_ASSIGN(reader, OpenFile(std::move(file), name, arrow::TimeUnit::NANO));
    WEIR_ASSIGN(projection, Project(reader->manifest(), fields, name));
  }
  const Bounds bounds{.first_row = first_row, .batch_bytes = allowed, .row_bytes = allowed};
  return std::make_unique<StreamingReader>(std::move(reader), std::move(projection), bounds, name);
}

Result<Schema> ReadParquetSchema(std::shared_ptr<arrow::io::RandomAccessFile> file,
                                 const std::string& name) {
  WEIR_ASSIGN(const std::unique_ptr<FileReader> reader, OpenFile(std::move(file), name));
  Schema schema;
  for (const auto& field : StoredFields(*reader)) schema.push_back(FromStored(*field));
  return schema;
}

void ClearIds(Schema& fields) {
  for (Field& field : fields) {
    field.id = -1;
    ClearIds(field.type.children);
  }
}

}  // namespace weir
