#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "weir/base/datetime.h"
#include "weir/base/random.h"
#include "weir/base/text.h"
#include "weir/base/uri.h"
#include "weir/iceberg/append.h"
#include "weir/iceberg/properties.h"

namespace weir::iceberg {
namespace {

/// A total that the parent lacks is unknown, and stays so.
void AddTotal(Properties& summary, const Snapshot* parent, const std::string& name,
              std::int64_t added) {
  std::optional<std::int64_t> before = 0;
  if (parent != nullptr) {
    before = parent->summary.contains(name) ? ParseInt64(parent->summary.at(name)) : std::nullopt;
  }
  if (before) summary[name] = std::to_string(*before + added);
}

Properties Summarize(std::span<const NewFile> files, const Snapshot* parent) {
  std::int64_t records = 0;
  std::int64_t bytes = 0;
  for (const NewFile& file : files) {
    records += file.data.records;
    bytes += file.data.bytes;
  }
  Properties summary = {{"operation", "append"},
                        {"engine-name", "weir"},
                        {"added-data-files", std::to_string(files.size())},
                        {"added-records", std::to_string(records)},
                        {"added-files-size", std::to_string(bytes)},
                        {"changed-partition-count", files.empty() ? "0" : "1"}};
  AddTotal(summary, parent, "total-data-files", std::ssize(files));
  AddTotal(summary, parent, "total-records", records);
  AddTotal(summary, parent, "total-files-size", bytes);
  for (const char* name :
       {"total-delete-files", "total-position-deletes", "total-equality-deletes"}) {
    AddTotal(summary, parent, name, 0);
  }
  return summary;
}

/// A table gives out each sequence number once.
bool LostItsSequence(const Snapshot& attempt, const TableMetadata& table) {
  return std::ranges::any_of(table.snapshots, [&](const auto& entry) {
    return entry.second.sequence == attempt.sequence &&
           entry.second.manifest_list != attempt.manifest_list;
  });
}

}  // namespace

Append::Append(std::vector<NewFile> files)
    : files_(std::move(files)), snapshot_id_(static_cast<std::int64_t>(RandomBits() >> 1U)) {}

Append::~Append() {
  if (std::ranges::all_of(attempts_,
                          [](const Attempt& attempt) { return attempt.requests == 0; })) {
    Discard();
    return;
  }
  for (NewFile& file : files_) file.local.Keep();
}

Result<Snapshot> Append::Stage(const Table& base) {
  const TableMetadata& table = base.metadata;
  store_ = base.store;
  if (!attempts_.empty()) {
    const Snapshot& staged = attempts_.back().snapshot;
    if (staged.parent_id == table.current_snapshot_id && staged.sequence > table.last_sequence) {
      attempts_.back().snapshot.timestamp_millis = std::max(NowMillis(), table.last_updated_millis);
      return staged;
    }
  }
  WEIR_ASSIGN(const WriteOptions options, ReadWriteOptions(table.properties, table.location));
  WEIR_TRY(Upload());
  if (!files_.empty() && (!manifest_ || manifest_->spec_id != table.spec_id)) {
    WEIR_TRY(WriteManifest(table, options.metadata_folder));
  }
  WEIR_ASSIGN(Snapshot snapshot, WriteSnapshot(table, options.metadata_folder));
  attempts_.push_back({.snapshot = snapshot});
  return snapshot;
}

void Append::Sending() { ++attempts_.back().requests; }

void Append::Refused() { --attempts_.back().requests; }

void Append::Reconcile(const TableMetadata& table) {
  std::erase_if(attempts_, [&](const Attempt& attempt) {
    if (!LostItsSequence(attempt.snapshot, table)) return false;
    std::ignore = store_->Remove(attempt.snapshot.manifest_list);
    return true;
  });
}

Status Append::Upload() {
  for (; stored_files_ < files_.size(); ++stored_files_) {
    const NewFile& file = files_[stored_files_];
    if (LocalPath(file.data.uri)) continue;
    WEIR_TRY(store_->Upload(file.local.path(), file.data.uri));
    std::ignore = RemoveFile(file.local.path());
  }
  return {};
}

Status Append::WriteManifest(const TableMetadata& table, const std::string& folder) {
  ManifestFile manifest{.uri = fmt::format("{}/{}-m0.avro", folder, NewUuid()),
                        .spec_id = table.spec_id,
                        .added_snapshot_id = snapshot_id_,
                        .added_files = std::ssize(files_),
                        .partitions = std::vector<PartitionSummary>()};
  std::vector<DataFile> files;
  for (const NewFile& file : files_) {
    files.push_back(file.data);
    manifest.added_rows += file.data.records;
  }
  WEIR_ASSIGN(const std::string bytes, EncodeManifest(table, snapshot_id_, files));
  manifest.bytes = std::ssize(bytes);
  WEIR_TRY(store_->Write(manifest.uri, bytes));
  manifest_ = std::move(manifest);
  return {};
}

Result<Snapshot> Append::WriteSnapshot(const TableMetadata& table, const std::string& folder) {
  const Snapshot* parent = table.current();
  Snapshot snapshot{
      .id = snapshot_id_,
      .parent_id = table.current_snapshot_id,
      .sequence = table.last_sequence + 1,
      .timestamp_millis = std::max(NowMillis(), table.last_updated_millis),
      .manifest_list = fmt::format("{}/snap-{}-{}.avro", folder, snapshot_id_, NewUuid()),
      .summary = Summarize(files_, parent)};
  std::vector<ManifestFile> manifests;
  if (parent != nullptr) {
    WEIR_ASSIGN(manifests, ReadManifestList(*store_, *parent));
  }
  if (manifest_) {
    manifest_->sequence = manifest_->min_sequence = snapshot.sequence;
    manifests.insert(manifests.begin(), *manifest_);
  }
  WEIR_ASSIGN(const std::string bytes, EncodeManifestList(snapshot, manifests));
  WEIR_TRY(store_->Write(snapshot.manifest_list, bytes));
  leaves_table_empty_ = manifests.empty();
  return snapshot;
}

/// Gives up at the first failure, so that an outage is waited for only once.
void Append::Discard() {
  std::vector<std::string> uris;
  for (const Attempt& attempt : attempts_) uris.push_back(attempt.snapshot.manifest_list);
  if (manifest_) uris.push_back(manifest_->uri);
  for (const NewFile& file : std::span(files_).first(stored_files_)) uris.push_back(file.data.uri);
  for (const std::string& uri : uris) {
    if (!store_->Remove(uri)) return;
  }
}

}  // namespace weir::iceberg
