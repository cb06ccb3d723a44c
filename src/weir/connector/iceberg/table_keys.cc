#include "weir/connector/iceberg/table_keys.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <memory>
#include <set>
#include <utility>

#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/iceberg/file_rows.h"
#include "weir/iceberg/live_rows.h"
#include "weir/iceberg/name_mapping.h"

namespace weir {
namespace {

using iceberg::FileContent;
using iceberg::LiveFile;

/// Whether the table has had only appends and rewrites since a snapshot, which bring no row back.
bool KeptItsDeletesSince(const iceberg::TableMetadata& table, std::optional<std::int64_t> since) {
  for (const iceberg::Snapshot* snapshot : table.Ancestry()) {
    if (snapshot->id == since) return true;
    const auto operation = snapshot->summary.find("operation");
    if (operation == snapshot->summary.end() ||
        (operation->second != "append" && operation->second != "replace")) {
      return false;
    }
    if (since && snapshot->parent_id == since) return true;
  }
  return false;
}

/// The data files that some delete files may have applied to.
class DeleteReach {
 public:
  void Add(const LiveFile& deletes) {
    if (!deletes.referenced_file.empty()) {
      files_.insert(deletes.referenced_file);
      return;
    }
    std::int64_t& sequence = deletes.content == FileContent::kEqualityDeletes
                                 ? everywhere_
                                 : partitions_[deletes.partition];
    sequence = std::max(sequence, deletes.sequence);
  }

  [[nodiscard]] bool Covers(const LiveFile& data) const {
    const auto partition = partitions_.find(data.partition);
    return data.sequence < everywhere_ || files_.contains(data.uri) ||
           (partition != partitions_.end() && data.sequence <= partition->second);
  }

 private:
  std::set<std::string> files_;
  /// These two have the highest sequence number of a delete file.
  std::map<iceberg::Partition, std::int64_t> partitions_;
  std::int64_t everywhere_ = 0;
};

/// Another engine may have widened a column of the key since the run began, or left a null in it.
Schema AsNowStored(Schema key, const Schema& table) {
  for (Field& field : key) {
    const auto stored = std::ranges::find(table, field.id, &Field::id);
    if (stored != table.end()) field.type = stored->type;
    field.required = false;
  }
  return key;
}

/// A column that the file lacks reads as null, and an upsert would never find those rows.
Status CheckHasKey(const iceberg::Table& table, const LiveFile& file, const Schema& key,
                   const arrow::RecordBatch& rows) {
  const Schema& columns = table.metadata.schema;
  for (int index = 0; index < rows.num_columns(); ++index) {
    if (rows.column_data(index)->GetNullCount() < rows.num_rows()) continue;
    const auto column = std::ranges::find(columns, key[index].id, &Field::id);
    if (column == columns.end() || !column->required) continue;
    WEIR_ASSIGN(const bool has_column, iceberg::HasColumn(table, file, *column));
    if (has_column) continue;
    return Fail(ErrorKind::kExternal, "key-column-missing",
                fmt::format("the data file {} lacks the key column '{}', which its table requires",
                            Printable(file.uri), Printable(column->name)),
                fmt::format("if the file has it under another name, add that to the table property "
                            "'{}'; otherwise remove the file from the table",
                            iceberg::kNameMapping));
  }
  return {};
}

}  // namespace

Status TableKeys::Follow(const iceberg::Table& table) {
  if (complete_ && table.metadata.current_snapshot_id == snapshot_id_) return {};
  WEIR_ASSIGN(iceberg::LiveFiles::Difference difference, live_.Refresh(table));
  DropStaleFiles(table.metadata, std::move(difference));
  snapshot_id_ = table.metadata.current_snapshot_id;
  Status read = ReadNewFiles(table);
  complete_ = read.has_value();
  return read;
}

Result<std::vector<iceberg::NewFile>> TableKeys::WriteDeletes(const iceberg::Table& base,
                                                              const KeyChanges& changes) {
  WEIR_TRY(Follow(base));
  std::vector<RowPlace> replaced;
  std::int64_t written = 0;
  for (std::size_t i = 0; i < changes.latest.size(); ++i) {
    index_.PrefetchAhead(changes.latest, i);
    const KeyedRow& change = changes.latest[i];
    index_.Find(change.key, replaced);
    written += change.row.exists() ? 1 : 0;
  }
  WEIR_TRY(CheckRoom(written - std::ssize(replaced)));
  DeadRows dead;
  dead.Add(replaced, files_);
  dead.Add(changes.superseded, changes.files);
  WEIR_ASSIGN(std::vector<iceberg::NewFile> deletes, dead.Write(base.metadata));
  pending_deletes_.clear();
  for (const iceberg::NewFile& file : deletes) {
    LiveFile& noted = pending_deletes_.emplace_back();
    noted.content = file.data.content;
    noted.uri = file.data.uri;
    noted.partition = file.data.partition;
    noted.referenced_file = file.data.referenced_file;
    noted.sequence = std::numeric_limits<std::int64_t>::max();
  }
  return deletes;
}

void TableKeys::NoteLanded(const KeyChanges& changes, std::int64_t snapshot_id) {
  // Then it is not at the snapshot's parent, and will read the commit as it does another's.
  if (!complete_) return;
  std::vector<std::uint32_t> numbers;
  for (const RowFile& file : changes.files) numbers.push_back(Enlist(file));
  for (std::size_t i = 0; i < changes.latest.size(); ++i) {
    index_.PrefetchAhead(changes.latest, i);
    KeyedRow change = changes.latest[i];
    if (change.row.exists()) change.row.file = numbers[change.row.file];
    index_.Replace(change);
  }
  std::ranges::move(std::exchange(pending_deletes_, {}), std::back_inserter(own_deletes_));
  snapshot_id_ = snapshot_id;
}

void TableKeys::DropStaleFiles(const iceberg::TableMetadata& table,
                               iceberg::LiveFiles::Difference difference) {
  std::vector<LiveFile>& removed = difference.removed;
  const std::map<std::string, LiveFile>& live = live_.files();
  for (LiveFile& file : std::exchange(own_deletes_, {})) {
    if (!live.contains(file.uri)) removed.push_back(std::move(file));
  }
  DeleteReach undone;
  if (!KeptItsDeletesSince(table, snapshot_id_)) {
    for (const LiveFile& file : removed) {
      if (file.content != FileContent::kData) undone.Add(file);
    }
  }
  // Earlier deletes do not hold for a file that is added again.
  std::set<std::string> added_again;
  for (const LiveFile& file : removed) added_again.insert(file.uri);
  for (const LiveFile& file : difference.added) {
    if (live_.repeats().contains(file.uri)) added_again.insert(file.uri);
  }
  std::vector<std::uint32_t> stale;
  for (const auto& [uri, number] : numbers_) {
    const auto file = live.find(uri);
    if (file == live.end() || added_again.contains(uri) || undone.Covers(file->second)) {
      stale.push_back(number);
    }
  }
  Drop(stale);
}

Status TableKeys::ReadNewFiles(const iceberg::Table& table) {
  std::vector<LiveFile> data;
  for (const auto& [uri, file] : live_.files()) {
    if (file.content == FileContent::kData && !numbers_.contains(uri)) data.push_back(file);
  }
  if (data.empty()) return {};
  std::vector<std::uint32_t> numbers;
  Status read = ReadKeys(table, data, numbers);
  // The last may be there in part.
  if (!read && !numbers.empty()) Drop({numbers.back()});
  return read;
}

Status TableKeys::ReadKeys(const iceberg::Table& table, const std::vector<LiveFile>& data,
                           std::vector<std::uint32_t>& numbers) {
  std::vector<LiveFile> deletes;
  for (const auto& [uri, file] : live_.files()) {
    if (file.content != FileContent::kData) deletes.push_back(file);
  }
  WEIR_ASSIGN(const std::unique_ptr<iceberg::LiveRows> reader,
              iceberg::LiveRows::Open(table, AsNowStored(options_.key, table.metadata.schema), data,
                                      std::move(deletes)));
  while (true) {
    WEIR_ASSIGN(const iceberg::LiveRows::Rows rows, reader->Next());
    // A file whose rows are all deleted yields none, and must not be read again.
    while (numbers.size() < (rows.batch ? rows.file + 1 : data.size())) {
      const LiveFile& file = data[numbers.size()];
      numbers.push_back(Enlist({.uri = file.uri, .partition = file.partition}));
    }
    if (!rows.batch) return {};
    WEIR_TRY(CheckHasKey(table, data[rows.file], options_.key, *rows.batch));
    WEIR_TRY(CheckRoom(rows.batch->num_rows()));
    const std::vector<KeyHash> keys = HashKeys(rows.batch->column_data(), options_.seed);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      index_.Add({.key = keys[i], .row = RowPlace::Of(numbers.back(), rows.positions[i])});
    }
  }
}

std::uint32_t TableKeys::Enlist(RowFile file) {
  if (free_numbers_.empty()) {
    free_numbers_.push_back(static_cast<std::uint32_t>(files_.size()));
    files_.emplace_back();
  }
  const std::uint32_t number = free_numbers_.back();
  free_numbers_.pop_back();
  numbers_[file.uri] = number;
  files_[number] = std::move(file);
  return number;
}

void TableKeys::Drop(const std::vector<std::uint32_t>& numbers) {
  if (numbers.empty()) return;
  std::vector<bool> dropped(files_.size());
  for (const std::uint32_t number : numbers) {
    dropped[number] = true;
    numbers_.erase(std::exchange(files_[number], {}).uri);
    free_numbers_.push_back(number);
  }
  index_.RemoveFiles(dropped);
}

Status TableKeys::CheckRoom(std::int64_t more_rows) const {
  if (!options_.most_bytes) return {};
  const std::int64_t most_rows = *options_.most_bytes / KeyIndex::kBytesPerRow;
  if (index_.rows() + more_rows <= most_rows) return {};
  return Fail(
      ErrorKind::kUsage, "too-many-keys",
      fmt::format("the memory limit leaves {} for the keys of {}, which needs more than "
                  "the {} that fit there",
                  FormatSize(*options_.most_bytes), options_.description, WithCommas(most_rows)),
      fmt::format("raise --memory-limit, where a key takes {} bytes; or set `deletes: "
                  "equality`, which keeps no keys in memory",
                  KeyIndex::kBytesPerRow));
}

}  // namespace weir
