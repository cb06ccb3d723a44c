#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/by_field_id.h"
#include "weir/iceberg/metadata.h"
#include "weir/storage/file_store.h"

namespace weir::iceberg {

/// Each by field id. What is absent is unknown.
struct Metrics {
  ByFieldId column_sizes;
  ByFieldId value_counts;
  ByFieldId null_counts;
  ByFieldId nan_counts;
  ByFieldId lower_bounds;
  ByFieldId upper_bounds;
};

enum class FileContent : std::uint8_t { kData, kPositionDeletes, kEqualityDeletes };

/// A file of rows or of deletes, as a manifest describes it.
struct DataFile {
  FileContent content = FileContent::kData;
  std::string uri;
  /// In lower case.
  std::string format = "parquet";
  Partition partition;
  std::int64_t records = 0;
  std::int64_t bytes = 0;
  Metrics metrics;
  std::vector<std::int64_t> split_offsets;
  std::vector<int> equality_ids;
  /// Of position deletes that are for one data file alone: its URI.
  std::string referenced_file;
  /// Only other engines set these two.
  std::optional<std::int64_t> sort_order_id;
  std::optional<std::string> key_metadata;
};

/// The range of one partition field in a manifest.
struct PartitionSummary {
  bool contains_null = false;
  std::optional<bool> contains_nan;
  std::optional<std::string> lower_bound;
  std::optional<std::string> upper_bound;
};

/// An entry of a manifest list. It is whole, because every commit writes those of others again.
struct ManifestFile {
  std::string uri;
  std::int64_t bytes = 0;
  std::int64_t spec_id = 0;
  /// 0 for data, 1 for deletes.
  std::int64_t content = 0;
  std::int64_t sequence = 0;
  std::int64_t min_sequence = 0;
  std::int64_t added_snapshot_id = 0;
  std::int64_t added_files = 0;
  std::int64_t existing_files = 0;
  std::int64_t deleted_files = 0;
  std::int64_t added_rows = 0;
  std::int64_t existing_rows = 0;
  std::int64_t deleted_rows = 0;
  std::optional<std::vector<PartitionSummary>> partitions;
  std::optional<std::string> key_metadata;

  [[nodiscard]] std::int64_t live_files() const { return added_files + existing_files; }
};

/// What a reader needs of a manifest's entry.
struct LiveFile {
  FileContent content = FileContent::kData;
  std::string uri;
  std::string format;
  Partition partition;
  /// The data sequence number.
  std::int64_t sequence = 0;
  std::int64_t records = 0;
  std::int64_t bytes = 0;
  std::vector<int> equality_ids;
  /// Of position deletes that are known to be for one data file alone: its URI.
  std::string referenced_file;
};

Result<std::string> EncodeManifestList(const Snapshot& snapshot,
                                       std::span<const ManifestFile> manifests);

/// These two read the files of any engine, in format version 1 or 2.
Result<std::vector<ManifestFile>> ReadManifestList(FileStore& store, const Snapshot& snapshot);
Result<std::vector<LiveFile>> ReadLiveFiles(FileStore& store, const TableMetadata& table,
                                            const ManifestFile& manifest);

}  // namespace weir::iceberg
