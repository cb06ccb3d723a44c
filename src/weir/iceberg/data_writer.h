#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/format/parquet/writer.h"
#include "weir/iceberg/manifest.h"
#include "weir/iceberg/metrics.h"
#include "weir/iceberg/properties.h"
#include "weir/storage/local.h"

namespace weir::iceberg {

/// A data file that no snapshot names yet.
struct NewFile {
  DataFile data;
  /// The file itself in a local table; otherwise what is to be uploaded.
  ScratchFile local;
  /// The numbers that its rows were written with, in their order; empty if there were none.
  std::vector<std::int64_t> tags;
  /// The data sequence number of what it rewrites. If absent, it gets its snapshot's.
  std::optional<std::int64_t> sequence;
};

/// What the files of a DataWriter hold.
struct FileKind {
  FileContent content = FileContent::kData;
  std::vector<int> equality_ids;
  /// Their spec, and their values in it.
  PartitionSpec spec;
  std::vector<PartitionValue> values;
};

/// Writes batches, in their order, as the files of one partition, of about the target size. It uses
/// no network: files for an object store wait in the temporary folder.
class DataWriter {
 public:
  /// The fields have the table's types and ids.
  DataWriter(Schema schema, WriteOptions options, FileKind kind);

  [[nodiscard]] Status Write(const arrow::RecordBatch& batch,
                             std::span<const std::int64_t> tags = {});
  /// The files since the last call. Those of a local table are on the disk.
  [[nodiscard]] Result<std::vector<NewFile>> Finish();
  /// The same, for a caller that passes the files of many writers to SyncFiles().
  [[nodiscard]] Result<std::vector<NewFile>> FinishUnsynced();

  /// As in ParquetWriter, of the open file.
  [[nodiscard]] std::int64_t held_bytes() const;
  [[nodiscard]] Status Release();

 private:
  struct OpenFile {
    NewFile file;
    std::unique_ptr<ParquetWriter> writer;
    NanCounts nans;
  };

  Status WriteSlice(const arrow::RecordBatch& slice, std::span<const std::int64_t> tags);
  Result<OpenFile> Open() const;
  Status Close(OpenFile open);

  Schema schema_;
  WriteOptions options_;
  FileKind kind_;
  std::optional<OpenFile> open_;
  std::vector<NewFile> finished_;
};

/// Puts new files of a local table, and their partitions' folders, on the disk.
[[nodiscard]] Status SyncFiles(std::span<const NewFile> files, const WriteOptions& options);

}  // namespace weir::iceberg
