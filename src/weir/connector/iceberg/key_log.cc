#include "weir/connector/iceberg/key_log.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace weir {

std::int64_t KeyLog::bytes() const {
  // An entry is copied once. Its tag, and the position that it deletes, take less than a third.
  return std::ssize(entries_) * 3 * static_cast<std::int64_t>(sizeof(KeyedRow));
}

KeyChanges KeyChanges::Take(std::span<IcebergStaged* const> staged) {
  KeyChanges changes;
  std::vector<KeyedRow>& entries = changes.latest;
  std::size_t count = 0;
  for (const IcebergStaged* sealed : staged) {
    if (sealed->keys) count += sealed->keys->entries_.size();
  }
  entries.reserve(count);
  for (IcebergStaged* sealed : staged) {
    const std::shared_ptr<KeyLog> log = std::move(sealed->keys);
    if (!log) continue;
    for (iceberg::NewFile& file : sealed->files) {
      if (file.data.content != iceberg::FileContent::kData) continue;
      const std::vector<std::int64_t> tags = std::move(file.tags);
      for (std::int64_t position = 0; position < std::ssize(tags); ++position) {
        log->entries_[tags[position]].row = RowPlace::Of(changes.files.size(), position);
      }
      changes.files.push_back({.uri = file.data.uri, .partition = file.data.partition});
    }
    entries.insert(entries.end(), log->entries_.begin(), log->entries_.end());
  }

  std::ranges::stable_sort(entries, {}, &KeyedRow::key);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (i + 1 == count || entries[i + 1].key != entries[i].key) {
      entries[kept++] = entries[i];
    } else if (entries[i].row.exists()) {
      changes.superseded.push_back(entries[i].row);
    }
  }
  entries.resize(kept);
  return changes;
}

void DeadRows::Add(std::span<const RowPlace> rows, std::span<const RowFile> files) {
  std::vector<std::vector<std::int64_t>*> positions_of_file(files.size());
  for (const RowPlace& row : rows) {
    std::vector<std::int64_t>*& positions = positions_of_file[row.file];
    if (positions == nullptr) positions = &rows_[files[row.file].partition][files[row.file].uri];
    positions->push_back(static_cast<std::int64_t>(row.position));
  }
}

Result<std::vector<iceberg::NewFile>> DeadRows::Write(const iceberg::TableMetadata& table) {
  return iceberg::WritePositionDeletes(std::exchange(rows_, {}), table);
}

}  // namespace weir
