#include "weir/format/parquet/writer.h"

#include <arrow/extension/uuid.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/util/compression.h>
#include <fcntl.h>
#include <parquet/arrow/schema.h>
#include <parquet/exception.h>
#include <parquet/file_writer.h>
#include <parquet/page_index.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "weir/base/arrow_status.h"
#include "weir/columnar/arrow_type.h"
#include "weir/columnar/row_bytes.h"
#include "weir/format/parquet/column_chunk.h"
#include "weir/format/parquet/levels.h"

// libparquet writes the schema, the pages' headers, the page index and the footer. The values are
// encoded here: see "Parquet encoding" in docs/performance.md.

namespace weir {
namespace {

constexpr std::string_view kMagic = "PAR1";
constexpr std::int64_t kRowGroupRows = 1 << 20;
/// Pages and row groups end between slices of a batch.
constexpr std::int64_t kSliceRows = 4096;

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

/// The library's failures are exceptions.
template <typename Work>
Status Guarded(const std::string& action, const Work& work) {
  try {
    work();
    return {};
  } catch (const parquet::ParquetStatusException& error) {
    return FromArrow(error.status(), action);
  } catch (const parquet::ParquetException& error) {
    return FromArrow(arrow::Status::IOError(error.what()), action);
  }
}

class ChunkedWriter final : public ParquetWriter {
 public:
  ChunkedWriter(std::string action, std::shared_ptr<arrow::io::FileOutputStream> file,
                const Schema& schema, const ParquetOptions& options)
      : action_(std::move(action)),
        row_group_bytes_(options.row_group_bytes),
        will_be_synced_(options.will_be_synced),
        codec_(ArrowCodec(options.codec)),
        codec_options_(
            options.compression_level.value_or(arrow::util::kUseDefaultCompressionLevel)),
        file_(std::move(file)) {
    for (const Field& field : schema) fields_.push_back(MarkUuids(ToArrow(field)));
    const arrow::Schema arrow_schema(fields_);
    const auto properties = parquet::WriterProperties::Builder()
                                .compression(codec_)
                                ->enable_store_decimal_as_integer()
                                ->build();
    PARQUET_THROW_NOT_OK(parquet::arrow::ToParquetSchema(&arrow_schema, *properties, &leaves_));
    footer_ = parquet::FileMetaDataBuilder::Make(leaves_.get(), properties);
    page_index_ = parquet::PageIndexBuilder::Make(leaves_.get());
    works_.codec = parquet::GetCodec(codec_, codec_options_);
    // Each column holds an open page in memory, so many columns get smaller ones.
    works_.page_bytes =
        std::clamp(row_group_bytes_ / 2 / std::max(leaves_->num_columns(), 1), 64 * kKiB, kMiB);
    works_.dictionary_bytes = std::clamp(row_group_bytes_ / 8, 64 * kKiB, 2 * kMiB);
    PARQUET_THROW_NOT_OK(file_->Write(kMagic));
  }

  Status Write(const arrow::RecordBatch& batch) override {
    const std::int64_t rows = batch.num_rows();
    const std::int64_t slice_bytes = std::clamp<std::int64_t>(row_group_bytes_ / 4, 1, 2 * kMiB);
    const std::int64_t slices =
        std::max(1 + (RowBytes(batch) / slice_bytes), 1 + (rows / kSliceRows));
    const std::int64_t step = (rows + slices - 1) / slices;
    return Guarded(action_, [&] {
      std::vector<std::int32_t> slice;
      for (std::int64_t first = 0; first < rows; first += step) {
        slice.resize(std::min(step, rows - first));
        std::ranges::iota(slice, first);
        WriteSlice(batch, slice);
      }
    });
  }

  [[nodiscard]] std::int64_t size() const override { return flushed_bytes_ + group_bytes_; }

  [[nodiscard]] std::int64_t held_bytes() const override {
    auto bytes = static_cast<std::int64_t>(works_.plain.capacity() + works_.page.capacity());
    for (const pq::ColumnChunk& chunk : chunks_) bytes += chunk.held_bytes();
    return bytes;
  }

  Status Release() override {
    return Guarded(action_, [&] {
      EndRowGroup();
      works_.plain = GrowingBuffer();
      works_.page = GrowingBuffer();
    });
  }

  Result<std::shared_ptr<parquet::FileMetaData>> Close() override {
    std::shared_ptr<parquet::FileMetaData> footer;
    WEIR_TRY(Guarded(action_, [&] {
      EndRowGroup();
      page_index_->Finish();
      const parquet::PageIndexBuilder::WriteResult index = page_index_->WriteTo(file_.get());
      footer_->SetIndexLocations(parquet::IndexKind::kColumnIndex, index.column_index_locations);
      footer_->SetIndexLocations(parquet::IndexKind::kOffsetIndex, index.offset_index_locations);
      footer = footer_->Finish();
      parquet::WriteFileMetaData(*footer, file_.get());
      PARQUET_ASSIGN_OR_THROW(flushed_bytes_, file_->Tell());
      PARQUET_THROW_NOT_OK(file_->Close());
    }));
    return footer;
  }

 private:
  void WriteSlice(const arrow::RecordBatch& batch, std::span<const std::int32_t> rows) {
    if (chunks_.empty()) {
      chunks_.reserve(leaves_->num_columns());
      for (int i = 0; i < leaves_->num_columns(); ++i) {
        chunks_.emplace_back(*leaves_->Column(i), works_);
      }
    }
    group_bytes_ = 0;
    auto chunk = chunks_.begin();
    const std::function<void(const pq::Entries&)> take = [&](const pq::Entries& entries) {
      chunk->Append(entries, std::ssize(rows));
      group_bytes_ += (chunk++)->size();
    };
    for (int i = 0; i < std::ssize(fields_); ++i) {
      pq::Shred(*fields_[i], *batch.column_data(i), rows, take);
    }
    group_rows_ += std::ssize(rows);
    if (group_bytes_ < row_group_bytes_ && group_rows_ < kRowGroupRows) return;
    EndRowGroup();
    // Only a hint: the sync reports any failure.
    if (will_be_synced_) sync_file_range(file_->file_descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
  }

  void EndRowGroup() {
    if (group_rows_ == 0) return;
    parquet::RowGroupMetaDataBuilder& group = *footer_->AppendRowGroup();
    page_index_->AppendRowGroup();
    for (int i = 0; i < std::ssize(chunks_); ++i) {
      parquet::ColumnChunkMetaDataBuilder& metadata = *group.NextColumnChunk();
      const std::unique_ptr<parquet::PageWriter> pages = parquet::PageWriter::Open(
          file_, codec_, &metadata, /*row_group_ordinal=*/-1, /*column_chunk_ordinal=*/-1,
          arrow::default_memory_pool(), /*buffered_row_group=*/false, /*header_encryptor=*/nullptr,
          /*data_encryptor=*/nullptr, /*page_write_checksum_enabled=*/false,
          page_index_->GetColumnIndexBuilder(i), page_index_->GetOffsetIndexBuilder(i),
          codec_options_);
      chunks_[i].WriteTo(*pages, metadata);
    }
    chunks_.clear();
    group.set_num_rows(std::exchange(group_rows_, 0));
    group.Finish(std::exchange(group_bytes_, 0));
    PARQUET_ASSIGN_OR_THROW(flushed_bytes_, file_->Tell());
  }

  std::string action_;
  std::int64_t row_group_bytes_;
  bool will_be_synced_;
  arrow::Compression::type codec_;
  arrow::util::CodecOptions codec_options_;
  std::shared_ptr<arrow::io::FileOutputStream> file_;
  arrow::FieldVector fields_;
  std::shared_ptr<parquet::SchemaDescriptor> leaves_;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
  std::unique_ptr<parquet::PageIndexBuilder> page_index_;
  pq::PageWorks works_;
  std::int64_t flushed_bytes_ = 0;

  // The open row group.
  std::vector<pq::ColumnChunk> chunks_;
  std::int64_t group_rows_ = 0;
  std::int64_t group_bytes_ = 0;
};

}  // namespace

Result<std::unique_ptr<ParquetWriter>> ParquetWriter::Create(const std::string& path,
                                                             const Schema& schema,
                                                             const ParquetOptions& options) {
  const std::string action = "write " + path;
  WEIR_ASSIGN(auto file, FromArrow(arrow::io::FileOutputStream::Open(path), action));
  std::unique_ptr<ParquetWriter> writer;
  WEIR_TRY(Guarded(action, [&] {
    writer = std::make_unique<ChunkedWriter>(action, std::move(file), schema, options);
  }));
  return writer;
}

}  // namespace weir
