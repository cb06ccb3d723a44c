#include "weir/iceberg/upkeep/rewrite.h"

#include <arrow/record_batch.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <optional>
#include <utility>

#include "weir/format/parquet/reader.h"
#include "weir/iceberg/equality_deletes.h"
#include "weir/iceberg/live_rows.h"
#include "weir/iceberg/position_deletes.h"
#include "weir/iceberg/upkeep/stop.h"

namespace weir::iceberg {
namespace {

/// A task's size is settled by its plan, and one file keeps its rows' new positions simple.
DataWriter OneFileWriter(const Table& table, Schema fields, const LiveFile& like,
                         WriteOptions options) {
  options.target_file_bytes = std::numeric_limits<std::int64_t>::max();
  FileKind kind{.content = like.content};
  kind.equality_ids = like.equality_ids;
  kind.spec = table.metadata.specs.at(like.partition.spec_id);
  kind.values = like.partition.values;
  return {std::move(fields), std::move(options), std::move(kind)};
}

Result<std::vector<MovedRows>> CopyRows(const Table& table, const CompactionTask& task,
                                        const RowMasks& masks, const std::stop_token& stop,
                                        DataWriter& writer) {
  std::vector<MaskedFile> data;
  for (const LiveFile& input : task.inputs) {
    data.push_back({.file = input});
    if (masks.contains(input.uri)) data.back().deleted = masks.at(input.uri);
  }
  WEIR_ASSIGN(const auto reader,
              LiveRows::OpenMasked(table, table.metadata.schema, std::move(data), task.deletes));
  std::vector<MovedRows> moved(task.inputs.size());
  std::optional<std::size_t> file;
  for (std::int64_t count = 0;;) {
    WEIR_TRY(CheckNotStopped(stop));
    WEIR_ASSIGN(const LiveRows::Rows rows, reader->Next());
    if (!rows.batch) return moved;
    if (std::exchange(file, rows.file) != rows.file) moved[rows.file].first_position = count;
    for (const std::int64_t position : rows.positions) moved[rows.file].kept.Add(position);
    count += rows.batch->num_rows();
    WEIR_TRY(writer.Write(*rows.batch));
  }
}

Result<std::vector<NewFile>> RewriteData(const Table& table, const CompactionTask& task,
                                         const RowMasks& masks, const UpkeepPolicy& policy,
                                         const std::stop_token& stop, Rewrite& rewrite) {
  DataWriter writer =
      OneFileWriter(table, table.metadata.schema, task.inputs.front(), policy.write);
  WEIR_ASSIGN(std::vector<MovedRows> moved, CopyRows(table, task, masks, stop, writer));
  WEIR_ASSIGN(std::vector<NewFile> files, writer.FinishUnsynced());
  // Equality deletes that have come since then still hold for it.
  for (NewFile& file : files) file.sequence = rewrite.sequence;
  for (std::size_t index = 0; index < moved.size(); ++index) {
    if (!files.empty()) moved[index].uri = files.front().data.uri;
    rewrite.moved[task.inputs[index].uri] = std::move(moved[index]);
  }
  return files;
}

Result<std::vector<NewFile>> MergePositions(const Table& table, const CompactionTask& task) {
  RowsByFile merged;
  for (const LiveFile& input : task.inputs) {
    WEIR_ASSIGN(const RowsByFile rows, ReadPositionDeletes(*table.store, input));
    for (const auto& [uri, positions] : rows) {
      const auto target = task.targets.find(uri);
      if (target == task.targets.end() || target->second > input.sequence) continue;
      std::ranges::copy(positions, std::back_inserter(merged[uri]));
    }
  }
  // Under a small target size, a merge would yield as many files, and be due again.
  TableMetadata unlimited;
  unlimited.location = table.metadata.location;
  unlimited.specs = table.metadata.specs;
  unlimited.properties = table.metadata.properties;
  unlimited.properties.erase("write.target-file-size-bytes");
  return WriteUnsyncedPositionDeletes(std::move(merged), task.inputs.front().partition, unlimited);
}

Result<std::vector<NewFile>> MergeKeys(const Table& table, const CompactionTask& task,
                                       const UpkeepPolicy& policy, const std::stop_token& stop) {
  const LiveFile& first = task.inputs.front();
  Schema key = table.metadata.schema;
  std::erase_if(key, [&](const Field& field) {
    return !std::ranges::contains(first.equality_ids, field.id);
  });
  DataWriter writer = OneFileWriter(table, key, first, policy.write);
  for (const LiveFile& input : task.inputs) {
    WEIR_ASSIGN(auto file, table.store->Open(input.uri));
    WEIR_ASSIGN(const auto reader, ParquetReader::Open(std::move(file), key, input.uri));
    while (true) {
      WEIR_TRY(CheckNotStopped(stop));
      WEIR_ASSIGN(const auto batch, reader->Next());
      if (!batch) break;
      WEIR_TRY(writer.Write(*batch));
    }
  }
  return writer.FinishUnsynced();
}

}  // namespace

FileList GlobalDeletesOf(const CompactionTask& task) {
  if (!task.global_deletes) return {};
  const std::int64_t oldest =
      std::ranges::min_element(task.inputs, {}, &LiveFile::sequence)->sequence;
  FileList deletes;
  for (const LiveFile& file : *task.global_deletes) {
    if (file.sequence > oldest) deletes.push_back(&file);
  }
  return deletes;
}

Result<RowMasks> MaskRows(const Table& table, std::span<const LiveFile> data,
                          std::span<const LiveFile> deletes) {
  std::vector<MaskedFile> files;
  files.reserve(data.size());
  std::vector<MaskedFile*> pointers;
  for (const LiveFile& file : data) {
    files.push_back({.file = file});
    pointers.push_back(&files.back());
  }
  WEIR_TRY(ApplyEqualityDeletes(table, deletes, pointers));
  RowMasks masks;
  for (MaskedFile& masked : files) masks[masked.file.uri] = std::move(masked.deleted);
  return masks;
}

Status RewriteTask(const Table& table, const CompactionTask& task, const RowMasks& masks,
                   const UpkeepPolicy& policy, const std::stop_token& stop, Rewrite& rewrite) {
  const auto write = [&] {
    switch (task.inputs.front().content) {
      case FileContent::kData: return RewriteData(table, task, masks, policy, stop, rewrite);
      case FileContent::kPositionDeletes: return MergePositions(table, task);
      default: return MergeKeys(table, task, policy, stop);
    }
  };
  WEIR_ASSIGN(std::vector<NewFile> files, write());
  const std::int64_t newest =
      std::ranges::max_element(task.inputs, {}, &LiveFile::sequence)->sequence;
  for (NewFile& file : files) {
    if (!file.sequence) file.sequence = newest;
    rewrite.files.push_back(std::move(file));
  }
  for (const LiveFile& file : task.inputs) rewrite.inputs.insert(file.uri);
  for (const LiveFile& file : task.deletes) rewrite.applied.insert(file.uri);
  for (const LiveFile* file : GlobalDeletesOf(task)) rewrite.applied.insert(file->uri);
  return {};
}

}  // namespace weir::iceberg
