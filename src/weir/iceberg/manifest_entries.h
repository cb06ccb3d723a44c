#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/format/avro/container.h"
#include "weir/iceberg/manifest.h"
#include "weir/iceberg/partition_ranges.h"

// What is inside a manifest, for those that write one or read many.

namespace weir::iceberg {

enum class EntryStatus : std::uint8_t { kExisting, kAdded, kDeleted };

/// What a manifest's entry says besides its file.
struct EntryHistory {
  EntryStatus status = EntryStatus::kAdded;
  /// That which added the file, or deleted it.
  std::int64_t snapshot_id = 0;
  /// An added file that lacks these inherits them from the manifest list, so that its manifest
  /// serves every attempt at the commit.
  std::optional<std::int64_t> sequence;
  std::optional<std::int64_t> file_sequence;
};

/// A manifest as it was read.
struct FetchedManifest {
  const ManifestFile& listed;
  std::string_view bytes;
};

/// Passes the manifests to `visit` in their order, until it returns false. It fetches a few ahead.
Status FetchManifests(FileStore& store, std::span<const ManifestFile> manifests,
                      const std::function<Result<bool>(const FetchedManifest&)>& visit);

Result<std::vector<LiveFile>> DecodeLiveFiles(const TableMetadata& table,
                                              const FetchedManifest& manifest);
/// Each is whole, with what it inherits.
Status ForEachLiveEntry(const TableMetadata& table, const FetchedManifest& manifest,
                        const std::function<Status(EntryHistory, const DataFile&)>& visit);

/// Encodes one manifest, of which it holds only the compressed bytes.
class ManifestEncoder {
 public:
  struct Encoded {
    /// It has no URI, and lacks what AssignSequence() gives.
    ManifestFile listed;
    std::string bytes;
  };

  /// For files of one spec, which are all data or all deletes.
  static Result<ManifestEncoder> Make(const TableMetadata& table, int spec_id, bool of_deletes);

  [[nodiscard]] Status Add(const EntryHistory& history, const DataFile& file);
  /// It grows a block at a time.
  [[nodiscard]] std::int64_t size() const { return std::ssize(encoded_.bytes); }
  /// Ends the encoder.
  [[nodiscard]] Result<Encoded> Finish(std::int64_t snapshot_id);

 private:
  explicit ManifestEncoder(const PartitionSpec& spec) : spec_(spec), ranges_(spec) {}

  void Count(const EntryHistory& history, const DataFile& file);
  Status Flush();

  PartitionSpec spec_;
  PartitionRanges ranges_;
  avro::Header header_;
  avro::Block block_;
  Encoded encoded_;
};

/// For a manifest that the snapshot with this sequence number adds.
void AssignSequence(ManifestFile& manifest, std::int64_t sequence);

}  // namespace weir::iceberg
