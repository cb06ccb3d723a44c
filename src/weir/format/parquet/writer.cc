#include "weir/format/parquet/writer.h"

#include <arrow/extension/uuid.h>
#include <arrow/io/file.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/exception.h>

#include <algorithm>
#include <utility>

#include "weir/base/arrow_status.h"
#include "weir/columnar/arrow_type.h"
#include "weir/format/parquet/encodings.h"

namespace weir {
namespace {

/// Batches are encoded together, so that a column's dictionary is brought into the processor's
/// cache once for all of them.
constexpr std::int64_t kGatheredBytes = 4 * kMiB;
/// A batch of a few rows takes far more memory than its values do.
constexpr std::size_t kGatheredBatches = 64;

arrow::Compression::type ArrowCodec(ParquetCodec codec) {
  switch (codec) {
    case ParquetCodec::kUncompressed: return arrow::Compression::UNCOMPRESSED;
    case ParquetCodec::kSnappy: return arrow::Compression::SNAPPY;
    case ParquetCodec::kGzip: return arrow::Compression::GZIP;
    case ParquetCodec::kZstd: return arrow::Compression::ZSTD;
    case ParquetCodec::kLz4Raw: return arrow::Compression::LZ4;
    case ParquetCodec::kBrotli: return arrow::Compression::BROTLI;
  }
  std::unreachable();
}

/// Parquet marks a column as UUID only if it has Arrow's extension type.
std::shared_ptr<arrow::Field> MarkUuids(const std::shared_ptr<arrow::Field>& field) {
  const arrow::DataType& type = *field->type();
  arrow::FieldVector children;
  for (const auto& child : type.fields()) children.push_back(MarkUuids(child));
  switch (type.id()) {
    case arrow::Type::FIXED_SIZE_BINARY: return field->WithType(arrow::extension::uuid());
    case arrow::Type::STRUCT: return field->WithType(arrow::struct_(children));
    case arrow::Type::LIST: return field->WithType(arrow::list(children[0]));
    case arrow::Type::MAP: return field->WithType(std::make_shared<arrow::MapType>(children[0]));
    default: return field;
  }
}

std::shared_ptr<arrow::ArrayData> Retyped(const arrow::ArrayData& data,
                                          const std::shared_ptr<arrow::DataType>& type) {
  std::shared_ptr<arrow::ArrayData> copy = data.Copy();
  copy->type = type;
  for (int i = 0; i < type->num_fields(); ++i) {
    copy->child_data[i] = Retyped(*data.child_data[i], type->field(i)->type());
  }
  return copy;
}

arrow::Result<std::shared_ptr<parquet::WriterProperties>> MakeProperties(
    const arrow::Schema& schema, const ParquetOptions& options,
    const std::vector<bool>& many_valued, arrow::MemoryPool& pool) {
  std::shared_ptr<parquet::SchemaDescriptor> leaves;
  ARROW_RETURN_NOT_OK(
      parquet::arrow::ToParquetSchema(&schema, *parquet::default_writer_properties(), &leaves));
  // Each column holds a page and a dictionary in memory, so many columns get smaller ones. A column
  // whose dictionary fills up all the same goes on in plain encoding.
  const std::int64_t page_bytes =
      std::clamp(options.row_group_bytes / 4 / leaves->num_columns(), 64 * kKiB, kMiB);
  parquet::WriterProperties::Builder builder;
  builder.memory_pool(&pool)
      ->compression(ArrowCodec(options.codec))
      ->dictionary_pagesize_limit(page_bytes)
      ->data_pagesize(page_bytes)
      ->enable_store_decimal_as_integer();
  if (options.compression_level) builder.compression_level(*options.compression_level);
  for (int i = 0; i < std::ssize(many_valued); ++i) {
    if (many_valued[i]) builder.disable_dictionary(leaves->Column(i)->path());
  }
  return builder.build();
}

class BufferedWriter final : public ParquetWriter {
 public:
  BufferedWriter(std::string action, std::shared_ptr<arrow::io::FileOutputStream> file,
                 const Schema& schema, const ParquetOptions& options)
      : action_(std::move(action)), options_(options), file_(std::move(file)) {
    for (const Field& field : schema) fields_.push_back(MarkUuids(ToArrow(field)));
  }

  Status Write(const arrow::RecordBatch& batch) override {
    if (batch.num_rows() == 0) return {};
    return Guarded([&] {
      if (!writer_) ARROW_RETURN_NOT_OK(Begin(FindManyValuedLeaves(batch)));
      const std::int64_t bytes = RowBytes(batch);
      if (gathered_.size() == kGatheredBatches ||
          gathered_bytes_ + bytes > std::min(kGatheredBytes, options_.row_group_bytes / 8)) {
        ARROW_RETURN_NOT_OK(WriteGathered());
      }
      gathered_.push_back(InFileSchema(batch));
      gathered_bytes_ += bytes;
      return arrow::Status::OK();
    });
  }

  [[nodiscard]] std::int64_t size() const override { return flushed_bytes_ + held_bytes(); }

  [[nodiscard]] std::int64_t held_bytes() const override {
    return buffered_size() + gathered_bytes_;
  }

  Status Release() override {
    if (gathered_.empty()) return {};
    return Guarded([&] {
      // The library ends a row group only by starting the next, which must not stay empty.
      const std::shared_ptr<arrow::RecordBatch> last = gathered_.back();
      const std::int64_t last_bytes = std::min(RowBytes(*last), gathered_bytes_);
      gathered_.pop_back();
      gathered_bytes_ -= last_bytes;
      ARROW_RETURN_NOT_OK(WriteGathered());
      gathered_ = {last};
      gathered_bytes_ = last_bytes;
      return group_has_rows_ ? StartRowGroup() : arrow::Status::OK();
    });
  }

  Result<std::shared_ptr<parquet::FileMetaData>> Close() override {
    WEIR_TRY(Guarded([&] {
      if (!writer_) ARROW_RETURN_NOT_OK(Begin({}));
      ARROW_RETURN_NOT_OK(WriteGathered());
      ARROW_RETURN_NOT_OK(writer_->Close());
      ARROW_ASSIGN_OR_RAISE(flushed_bytes_, file_->Tell());
      buffered_input_bytes_ = 0;
      return file_->Close();
    }));
    return writer_->metadata();
  }

 private:
  /// The encodings hold for the whole file, so it begins only when there are rows to judge by.
  arrow::Status Begin(const std::vector<bool>& many_valued) {
    const arrow::Schema schema(fields_);
    ARROW_ASSIGN_OR_RAISE(auto properties, MakeProperties(schema, options_, many_valued, pool_));
    return parquet::arrow::FileWriter::Open(schema, &pool_, file_, properties).Value(&writer_);
  }

  arrow::Status WriteGathered() {
    if (gathered_.empty()) return arrow::Status::OK();
    std::shared_ptr<arrow::RecordBatch> batch = gathered_.front();
    if (gathered_.size() > 1) {
      ARROW_ASSIGN_OR_RAISE(batch, arrow::ConcatenateRecordBatches(gathered_));
    }
    gathered_.clear();
    const std::int64_t bytes = std::exchange(gathered_bytes_, 0);
    // In slices, so that a row group can be smaller than a batch.
    const std::int64_t rows = batch->num_rows();
    const std::int64_t slices =
        1 + (4 * bytes / std::max<std::int64_t>(options_.row_group_bytes, 1));
    const std::int64_t step = (rows + slices - 1) / slices;
    for (std::int64_t first = 0; first < rows; first += step) {
      const std::shared_ptr<arrow::RecordBatch> slice = batch->Slice(first, step);
      ARROW_RETURN_NOT_OK(WriteSlice(*slice, bytes * slice->num_rows() / rows));
    }
    return arrow::Status::OK();
  }

  arrow::Status WriteSlice(const arrow::RecordBatch& slice, std::int64_t input_bytes) {
    if (buffered_size() >= options_.row_group_bytes) ARROW_RETURN_NOT_OK(StartRowGroup());
    ARROW_RETURN_NOT_OK(writer_->WriteRecordBatch(slice));
    group_has_rows_ = true;
    // The library also ends row groups by itself, at a count of rows.
    ARROW_ASSIGN_OR_RAISE(const std::int64_t position, file_->Tell());
    if (std::exchange(flushed_bytes_, position) != position) buffered_input_bytes_ = 0;
    buffered_input_bytes_ += input_bytes;
    return arrow::Status::OK();
  }

  arrow::Status StartRowGroup() {
    ARROW_RETURN_NOT_OK(writer_->NewBufferedRowGroup());
    buffered_input_bytes_ = 0;
    group_has_rows_ = false;
    return file_->Tell().Value(&flushed_bytes_);
  }

  /// The library does not tell an open row group's size, and each of these is an upper bound.
  [[nodiscard]] std::int64_t buffered_size() const {
    return std::min(pool_.bytes_allocated(), buffered_input_bytes_);
  }

  [[nodiscard]] std::shared_ptr<arrow::RecordBatch> InFileSchema(
      const arrow::RecordBatch& batch) const {
    arrow::ArrayDataVector columns;
    for (int i = 0; i < batch.num_columns(); ++i) {
      columns.push_back(Retyped(*batch.column_data(i), writer_->schema()->field(i)->type()));
    }
    return arrow::RecordBatch::Make(writer_->schema(), batch.num_rows(), std::move(columns));
  }

  /// Some of the library's failures come as exceptions, even through its Status interface.
  template <typename Work>
  Status Guarded(const Work& work) {
    try {
      return FromArrow(work(), action_);
    } catch (const parquet::ParquetException& error) {
      return FromArrow(arrow::Status::IOError(error.what()), action_);
    }
  }

  std::string action_;
  ParquetOptions options_;
  arrow::FieldVector fields_;
  arrow::ProxyMemoryPool pool_{arrow::default_memory_pool()};
  std::shared_ptr<arrow::io::FileOutputStream> file_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  arrow::RecordBatchVector gathered_;
  std::int64_t gathered_bytes_ = 0;
  std::int64_t flushed_bytes_ = 0;
  std::int64_t buffered_input_bytes_ = 0;
  bool group_has_rows_ = false;
};

}  // namespace

std::int64_t RowBytes(const arrow::RecordBatch& batch) {
  const arrow::Result<std::int64_t> referenced = arrow::util::ReferencedBufferSize(batch);
  return referenced.ok() ? *referenced : arrow::util::TotalBufferSize(batch);
}

Result<std::unique_ptr<ParquetWriter>> ParquetWriter::Create(const std::string& path,
                                                             const Schema& schema,
                                                             const ParquetOptions& options) {
  std::string action = "write " + path;
  WEIR_ASSIGN(auto file, FromArrow(arrow::io::FileOutputStream::Open(path), action));
  return std::make_unique<BufferedWriter>(std::move(action), std::move(file), schema, options);
}

}  // namespace weir
