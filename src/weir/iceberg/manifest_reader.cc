#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <utility>

#include "weir/base/text.h"
#include "weir/format/avro/datum.h"
#include "weir/iceberg/errors.h"
#include "weir/iceberg/manifest.h"
#include "weir/iceberg/manifest_entries.h"
#include "weir/iceberg/partition_tuple.h"
#include "weir/iceberg/position_deletes.h"
#include "weir/iceberg/transfers.h"

// The numbers are the field ids of Iceberg's specification. A field that format version 1 lacks
// reads as 0, which is what the specification asks.

namespace weir::iceberg {
namespace {

using avro::Datum;

Status Require(const Datum& record, std::initializer_list<int> ids) {
  for (const int id : ids) {
    if (record.Field(id).is_null()) {
      return avro::Malformed(fmt::format("an entry lacks the field with id {}", id));
    }
  }
  return {};
}

std::optional<std::string> OptionalBytes(const Datum& datum) {
  return datum.is_null() ? std::nullopt : std::optional<std::string>(datum.bytes);
}

std::optional<std::vector<PartitionSummary>> ReadPartitions(const Datum& list) {
  if (list.is_null()) return std::nullopt;
  std::vector<PartitionSummary> summaries;
  for (const Datum& item : list.items) {
    PartitionSummary summary{.contains_null = item.Field(509).number != 0,
                             .lower_bound = OptionalBytes(item.Field(510)),
                             .upper_bound = OptionalBytes(item.Field(511))};
    if (!item.Field(518).is_null()) summary.contains_nan = item.Field(518).number != 0;
    summaries.push_back(std::move(summary));
  }
  return summaries;
}

ManifestFile ReadManifestFile(const Datum& entry) {
  return {.uri = std::string(entry.Field(500).bytes),
          .bytes = entry.Field(501).number,
          .spec_id = entry.Field(502).number,
          .content = entry.Field(517).number,
          .sequence = entry.Field(515).number,
          .min_sequence = entry.Field(516).number,
          .added_snapshot_id = entry.Field(503).number,
          .added_files = entry.Field(504).number,
          .existing_files = entry.Field(505).number,
          .deleted_files = entry.Field(506).number,
          .added_rows = entry.Field(512).number,
          .existing_rows = entry.Field(513).number,
          .deleted_rows = entry.Field(514).number,
          .partitions = ReadPartitions(entry.Field(507)),
          .key_metadata = OptionalBytes(entry.Field(519))};
}

std::optional<std::int64_t> OptionalNumber(const Datum& datum) {
  return datum.is_null() ? std::nullopt : std::optional(datum.number);
}

template <typename Number>
std::vector<Number> ReadNumbers(const Datum& list) {
  std::vector<Number> numbers;
  for (const Datum& item : list.items) numbers.push_back(static_cast<Number>(item.number));
  return numbers;
}

/// A map by field id, whose values have the field id after that of its keys.
template <typename Value>
std::map<int, Value> ReadMap(const Datum& pairs, int key_id, auto Datum::* member) {
  std::map<int, Value> values;
  for (const Datum& pair : pairs.items) {
    values.emplace(static_cast<int>(pair.Field(key_id).number), pair.Field(key_id + 1).*member);
  }
  return values;
}

ByFieldId ReadStatistic(const Datum& pairs, int key_id, auto Datum::* member) {
  ByFieldId values;
  for (const Datum& pair : pairs.items) {
    values.Add(static_cast<int>(pair.Field(key_id).number), pair.Field(key_id + 1).*member);
  }
  return values;
}

Metrics ReadMetrics(const Datum& file) {
  Metrics metrics;
  metrics.column_sizes = ReadStatistic(file.Field(108), 117, &Datum::number);
  metrics.value_counts = ReadStatistic(file.Field(109), 119, &Datum::number);
  metrics.null_counts = ReadStatistic(file.Field(110), 121, &Datum::number);
  metrics.nan_counts = ReadStatistic(file.Field(137), 138, &Datum::number);
  metrics.lower_bounds = ReadStatistic(file.Field(125), 126, &Datum::bytes);
  metrics.upper_bounds = ReadStatistic(file.Field(128), 129, &Datum::bytes);
  return metrics;
}

/// Older writers show it only by bounds that are equal.
std::string ReferencedFile(const Datum& file) {
  if (!file.Field(143).is_null()) return std::string(file.Field(143).bytes);
  auto lower = ReadMap<std::string_view>(file.Field(125), 126, &Datum::bytes);
  auto upper = ReadMap<std::string_view>(file.Field(128), 129, &Datum::bytes);
  return std::string(lower[kDeletedPathId] == upper[kDeletedPathId] ? lower[kDeletedPathId] : "");
}

Result<LiveFile> ReadLiveFile(const Datum& entry, const ManifestFile& manifest,
                              const PartitionSpec& spec) {
  const Datum& file = entry.Field(2);
  WEIR_TRY(Require(file, {100, 101, 103, 104}));
  const std::int64_t content = file.Field(134).number;
  if (content < 0 || content > std::to_underlying(FileContent::kEqualityDeletes)) {
    return avro::Malformed(fmt::format("an entry has the unknown content {}", content));
  }
  LiveFile live{.content = static_cast<FileContent>(content),
                .uri = std::string(file.Field(100).bytes),
                .format = Lowercase(file.Field(101).bytes),
                .sequence = OptionalNumber(entry.Field(3)).value_or(manifest.sequence),
                .records = file.Field(103).number,
                .bytes = file.Field(104).number,
                .equality_ids = ReadNumbers<int>(file.Field(135))};
  live.partition.spec_id = spec.id;
  WEIR_ASSIGN(live.partition.values, ReadTuple(spec, file.Field(102)));
  if (live.content == FileContent::kPositionDeletes) live.referenced_file = ReferencedFile(file);
  return live;
}

Status ForEachLiveFile(const TableMetadata& table, const FetchedManifest& manifest,
                       const std::function<Status(const Datum& entry, LiveFile)>& visit) {
  const ManifestFile& listed = manifest.listed;
  const auto spec = table.specs.find(static_cast<int>(listed.spec_id));
  if (spec == table.specs.end()) {
    return Damaged(listed.uri, fmt::format("the table has no partition spec {}", listed.spec_id));
  }
  Status visited;
  std::int64_t count = 0;
  const Status read = avro::ForEachDatum(manifest.bytes, [&](const Datum& entry) -> Status {
    WEIR_TRY(Require(entry, {0}));
    if (entry.Field(0).number == std::to_underlying(EntryStatus::kDeleted)) return {};
    WEIR_ASSIGN(LiveFile file, ReadLiveFile(entry, listed, spec->second));
    ++count;
    visited = visit(entry, std::move(file));
    return visited;
  });
  WEIR_TRY(visited);
  if (!read) return Damaged(listed.uri, read.error().message);
  // A file that is cut off between two blocks is still good Avro.
  if (count < listed.live_files() && std::ssize(manifest.bytes) < listed.bytes) {
    return Damaged(listed.uri, "it is shorter than its manifest list says");
  }
  return {};
}

EntryHistory ReadHistory(const Datum& entry, const ManifestFile& manifest, std::int64_t sequence) {
  const bool is_added = entry.Field(0).number == std::to_underlying(EntryStatus::kAdded);
  EntryHistory history{
      .status = is_added ? EntryStatus::kAdded : EntryStatus::kExisting,
      .snapshot_id = OptionalNumber(entry.Field(1)).value_or(manifest.added_snapshot_id),
      .sequence = sequence,
      .file_sequence = OptionalNumber(entry.Field(4))};
  if (!history.file_sequence && (is_added || manifest.sequence == 0)) {
    history.file_sequence = manifest.sequence;
  }
  return history;
}

}  // namespace

Result<std::vector<ManifestFile>> ReadManifestList(FileStore& store, const Snapshot& snapshot) {
  WEIR_ASSIGN(const std::string bytes, store.Read(snapshot.manifest_list));
  std::vector<ManifestFile> manifests;
  const Status read = avro::ForEachDatum(bytes, [&](const Datum& entry) -> Status {
    // Readers skip a manifest whose counts of files are 0, so those must not be guessed.
    WEIR_TRY(Require(entry, {500, 501, 502, 503, 504, 505, 506}));
    manifests.push_back(ReadManifestFile(entry));
    return {};
  });
  if (!read) return Damaged(snapshot.manifest_list, read.error().message);
  return manifests;
}

Result<std::vector<LiveFile>> ReadLiveFiles(FileStore& store, const TableMetadata& table,
                                            const ManifestFile& manifest) {
  WEIR_ASSIGN(const std::string bytes, store.Read(manifest.uri));
  return DecodeLiveFiles(table, {manifest, bytes});
}

Status FetchManifests(FileStore& store, std::span<const ManifestFile> manifests,
                      const std::function<Result<bool>(const FetchedManifest&)>& visit) {
  for (std::size_t first = 0; first < manifests.size(); first += kTransfersAtOnce) {
    const auto some =
        manifests.subspan(first, std::min(kTransfersAtOnce, manifests.size() - first));
    std::vector<std::string> uris;
    for (const ManifestFile& manifest : some) uris.push_back(manifest.uri);
    std::vector<std::string> contents(some.size());
    WEIR_TRY(TransferEach(uris, [&](std::size_t index) -> Status {
      WEIR_ASSIGN(contents[index], store.Read(uris[index]));
      return {};
    }));
    for (std::size_t index = 0; index < some.size(); ++index) {
      WEIR_ASSIGN(const bool goes_on, visit({some[index], contents[index]}));
      if (!goes_on) return {};
    }
  }
  return {};
}

Result<std::vector<LiveFile>> DecodeLiveFiles(const TableMetadata& table,
                                              const FetchedManifest& manifest) {
  std::vector<LiveFile> files;
  WEIR_TRY(ForEachLiveFile(table, manifest, [&](const Datum& /*entry*/, LiveFile file) {
    files.push_back(std::move(file));
    return Status();
  }));
  return files;
}

Status ForEachLiveEntry(const TableMetadata& table, const FetchedManifest& manifest,
                        const std::function<Status(EntryHistory, const DataFile&)>& visit) {
  return ForEachLiveFile(table, manifest, [&](const Datum& entry, LiveFile live) {
    const Datum& stored = entry.Field(2);
    DataFile file{.content = live.content,
                  .uri = std::move(live.uri),
                  .format = std::move(live.format),
                  .partition = std::move(live.partition),
                  .records = live.records,
                  .bytes = live.bytes,
                  .metrics = ReadMetrics(stored),
                  .split_offsets = ReadNumbers<std::int64_t>(stored.Field(132)),
                  .equality_ids = std::move(live.equality_ids),
                  .referenced_file = std::string(stored.Field(143).bytes),
                  .sort_order_id = OptionalNumber(stored.Field(140))};
    file.key_metadata = OptionalBytes(stored.Field(131));
    return visit(ReadHistory(entry, manifest.listed, live.sequence), file);
  });
}

}  // namespace weir::iceberg
