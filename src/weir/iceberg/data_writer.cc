#include "weir/iceberg/data_writer.h"

#include <arrow/record_batch.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <parquet/metadata.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>
#include <system_error>
#include <utility>

#include "weir/base/random.h"
#include "weir/base/uri.h"
#include "weir/columnar/row_bytes.h"
#include "weir/iceberg/partition_path.h"

namespace weir::iceberg {
namespace {

/// Smaller row groups would be mostly footer.
constexpr std::int64_t kLeastStepBytes = 16 * kKiB;
/// For more files than this, one sync of their file system is cheaper than one of each.
constexpr std::size_t kMostSingleSyncs = 64;

Result<std::string> SpoolPath(const std::string& name) {
  WEIR_ASSIGN(const std::string folder, TemporaryFolder());
  return folder + "/weir-" + name;
}

/// The partition's folders are left for SyncFiles() to sync.
Result<std::string> PathInTable(const std::string& data_folder, const std::string& relative) {
  WEIR_TRY(CreateFolders(data_folder));
  std::string path = data_folder + "/" + relative;
  std::error_code error;
  std::filesystem::create_directories(FolderOf(path), error);
  if (error) return FileError("create the folder", FolderOf(path), error.value());
  return path;
}

Result<std::int64_t> FileSize(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return FileError("measure", path, error.value());
  return static_cast<std::int64_t>(size);
}

}  // namespace

DataWriter::DataWriter(Schema schema, WriteOptions options, FileKind kind)
    : schema_(std::move(schema)), options_(std::move(options)), kind_(std::move(kind)) {
  // Only a finished row group has a known size, so a file needs several to come near its target.
  std::int64_t& row_group_bytes = options_.parquet.row_group_bytes;
  row_group_bytes =
      std::min(row_group_bytes, std::max(options_.target_file_bytes / 4, kLeastStepBytes));
  options_.parquet.will_be_synced = LocalPath(options_.data_folder).has_value();
  // By the whole paths in the bounds, readers know which data files these are for.
  if (kind_.content == FileContent::kPositionDeletes) {
    options_.default_metrics = {.bound_length = std::string::npos};
    options_.column_metrics.clear();
  }
}

Status DataWriter::Write(const arrow::RecordBatch& batch, std::span<const std::int64_t> tags) {
  const std::int64_t rows = batch.num_rows();
  if (rows == 0) return {};
  const std::int64_t slices =
      1 + (RowBytes(batch) / std::max(options_.target_file_bytes / 8, kLeastStepBytes));
  if (slices == 1) return WriteSlice(batch, tags);
  const std::int64_t step = (rows + slices - 1) / slices;
  for (std::int64_t first = 0; first < rows; first += step) {
    const std::int64_t count = std::min(step, rows - first);
    WEIR_TRY(
        WriteSlice(*batch.Slice(first, count), tags.empty() ? tags : tags.subspan(first, count)));
  }
  return {};
}

Result<std::vector<NewFile>> DataWriter::Finish() {
  WEIR_ASSIGN(std::vector<NewFile> files, FinishUnsynced());
  WEIR_TRY(SyncFiles(files, options_));
  return files;
}

Result<std::vector<NewFile>> DataWriter::FinishUnsynced() {
  if (open_) WEIR_TRY(Close(*std::exchange(open_, std::nullopt)));
  return std::exchange(finished_, {});
}

std::int64_t DataWriter::held_bytes() const { return open_ ? open_->writer->held_bytes() : 0; }

Status DataWriter::Release() { return open_ ? open_->writer->Release() : Status(); }

Status DataWriter::WriteSlice(const arrow::RecordBatch& slice, std::span<const std::int64_t> tags) {
  if (!open_) {
    WEIR_ASSIGN(open_, Open());
  }
  WEIR_TRY(open_->writer->Write(slice));
  WEIR_TRY(CountNans(schema_, slice, open_->nans));
  open_->file.tags.insert(open_->file.tags.end(), tags.begin(), tags.end());
  if (open_->writer->size() < options_.target_file_bytes) return {};
  return Close(*std::exchange(open_, std::nullopt));
}

Result<DataWriter::OpenFile> DataWriter::Open() const {
  const std::string name =
      NewUuid() + (kind_.content == FileContent::kData ? ".parquet" : "-deletes.parquet");
  const std::string relative = PartitionFolders(kind_.spec, kind_.values) + name;
  const std::optional<std::string> local_folder = LocalPath(options_.data_folder);
  WEIR_ASSIGN(const std::string path,
              local_folder ? PathInTable(*local_folder, relative) : SpoolPath(name));
  OpenFile open{.file = {.local = ScratchFile(path)}};
  DataFile& data = open.file.data;
  data.content = kind_.content;
  data.uri = options_.data_folder + "/" + relative;
  data.partition = {.spec_id = kind_.spec.id, .values = kind_.values};
  data.equality_ids = kind_.equality_ids;
  WEIR_ASSIGN(open.writer, ParquetWriter::Create(path, schema_, options_.parquet));
  return open;
}

Status DataWriter::Close(OpenFile open) {
  WEIR_ASSIGN(const auto footer, open.writer->Close());
  DataFile& data = open.file.data;
  data.records = footer->num_rows();
  WEIR_ASSIGN(data.bytes, FileSize(open.file.local.path()));
  WEIR_ASSIGN(data.metrics, CollectMetrics(schema_, options_, *footer, open.nans));
  data.split_offsets = SplitOffsets(*footer);
  open.file.tags.shrink_to_fit();
  finished_.push_back(std::move(open.file));
  return {};
}

Status SyncFiles(std::span<const NewFile> files, const WriteOptions& options) {
  const std::optional<std::string> data_folder = LocalPath(options.data_folder);
  if (!data_folder || files.empty()) return {};
  if (files.size() > kMostSingleSyncs) {
    WEIR_ASSIGN(const LocalFile folder, LocalFile::Open(*data_folder, O_RDONLY));
    if (syncfs(folder.descriptor()) < 0) return FileError("sync", *data_folder, errno);
    return {};
  }
  std::set<std::string> folders;
  for (const NewFile& file : files) {
    const std::string& path = file.local.path();
    WEIR_TRY(SyncPath(path));
    for (auto end = data_folder->size(); end != std::string::npos; end = path.find('/', end + 1)) {
      folders.insert(path.substr(0, end));
    }
  }
  for (const std::string& folder : folders) WEIR_TRY(SyncPath(folder));
  return {};
}

}  // namespace weir::iceberg
