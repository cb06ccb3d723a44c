#include "weir/connector/iceberg/key_log.h"

#include <array>
#include <bit>
#include <memory>
#include <numeric>
#include <ranges>
#include <utility>

namespace weir {
namespace {

/// With so many, a group of a large commit fits in the processor's cache.
constexpr unsigned kGroupBits = 8;
using GroupEnds = std::array<std::size_t, std::size_t{1} << kGroupBits>;

std::size_t GroupOf(const KeyedRow& entry) { return entry.key.high >> (64 - kGroupBits); }

/// Orders the entries by the leading bits of their keys, and otherwise as they were.
GroupEnds Group(std::vector<std::vector<KeyedRow>> logs, std::vector<KeyedRow>& grouped) {
  GroupEnds places{};
  for (const KeyedRow& entry : std::views::join(logs)) ++places[GroupOf(entry)];
  grouped.resize(std::reduce(places.begin(), places.end()));
  std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
  for (const KeyedRow& entry : std::views::join(logs)) grouped[places[GroupOf(entry)]++] = entry;
  return places;
}

void KeepLatest(const GroupEnds& ends, KeyChanges& changes) {
  std::vector<KeyedRow>& entries = changes.latest;
  std::vector<KeyedRow*> table;
  std::size_t next = 0;
  std::size_t kept = 0;
  for (const std::size_t end : ends) {
    table.assign(std::bit_ceil(2 * (end - next)), nullptr);
    const std::size_t mask = table.size() - 1;
    for (; next < end; ++next) {
      const KeyedRow entry = entries[next];
      std::size_t at = entry.key.low & mask;
      while (table[at] != nullptr && table[at]->key != entry.key) at = (at + 1) & mask;
      if (table[at] == nullptr) {
        table[at] = &entries[kept++];
      } else if (table[at]->row.exists()) {
        changes.superseded.push_back(table[at]->row);
      }
      *table[at] = entry;
    }
  }
  entries.resize(kept);
}

}  // namespace

std::int64_t KeyLog::bytes() const {
  // An entry is copied once. Its tag, and the position that it deletes, take less than a third.
  return std::ssize(entries_) * 3 * static_cast<std::int64_t>(sizeof(KeyedRow));
}

KeyChanges KeyChanges::Take(std::span<IcebergStaged* const> staged) {
  KeyChanges changes;
  std::vector<std::vector<KeyedRow>> logs;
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
    logs.push_back(std::move(log->entries_));
  }
  const GroupEnds ends = Group(std::move(logs), changes.latest);
  KeepLatest(ends, changes);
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
