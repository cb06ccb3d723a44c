#include "weir/iceberg/upkeep/table_files.h"

#include <algorithm>
#include <ranges>

#include "weir/iceberg/layout.h"
#include "weir/iceberg/position_deletes.h"

namespace weir::iceberg {

Status TableFiles::Refresh(const Table& table) {
  WEIR_TRY(live_.Refresh(table));
  WEIR_TRY(CountPositions(*table.store));
  Index(table.metadata);
  return {};
}

const LiveFile* TableFiles::Find(const std::string& uri) const {
  const auto found = live_.files().find(uri);
  return found == live_.files().end() ? nullptr : &found->second;
}

FileList TableFiles::RepeatedData() const {
  FileList data;
  for (const auto& [uri, entries] : live_.repeats()) {
    for (const LiveFile& entry : entries) {
      if (entry.content == FileContent::kData) data.push_back(&entry);
    }
  }
  return data;
}

FileList TableFiles::DeletesOf(const LiveFile& data) const {
  FileList deletes;
  if (position_deletes_.contains(&data)) deletes = position_deletes_.at(&data);
  const auto add_later = [&](const FileList& files) {
    for (const LiveFile* file : files) {
      if (file->sequence > data.sequence) deletes.push_back(file);
    }
  };
  add_later(global_deletes_);
  if (!IsGlobal(data.partition)) add_later(partitions_.at(data.partition).equality_deletes);
  return deletes;
}

std::int64_t TableFiles::DeletedRows(const LiveFile& data) const {
  if (!position_deletes_.contains(&data)) return 0;
  std::int64_t rows = 0;
  for (const LiveFile* deletes : position_deletes_.at(&data)) {
    if (counts_.contains(deletes->uri)) rows += counts_.at(deletes->uri).at(data.uri);
  }
  return rows;
}

std::map<const LiveFile*, std::int64_t> TableFiles::TargetsOf(const LiveFile& deletes) const {
  std::map<const LiveFile*, std::int64_t> targets;
  const auto add = [&](const LiveFile* data, std::int64_t rows) {
    if (data == nullptr) return;
    const bool applies =
        data->sequence <= deletes.sequence &&
        (data->partition == deletes.partition || data->uri == deletes.referenced_file);
    // It may apply to an older entry of the file.
    if (applies || IsRepeated(data->uri)) targets[data] = rows;
  };
  if (counts_.contains(deletes.uri)) {
    for (const auto& [uri, rows] : counts_.at(deletes.uri)) add(Find(uri), rows);
  } else {
    // What cannot be read may name any file of its partition.
    for (const LiveFile* data : partitions_.at(deletes.partition).data) add(data, 0);
  }
  return targets;
}

FileList TableFiles::IdleDeletes(const std::set<std::string>& leaving,
                                 std::int64_t sequence) const {
  const auto stays = [&](const LiveFile* data) { return !leaving.contains(data->uri); };
  std::map<Partition, std::int64_t> oldest_of;
  std::int64_t oldest_of_all = sequence;
  const auto note = [&](const FileList& files) {
    for (const LiveFile* data : files) {
      if (!stays(data)) continue;
      std::int64_t& oldest = oldest_of.try_emplace(data->partition, sequence).first->second;
      oldest = std::min(oldest, data->sequence);
      oldest_of_all = std::min(oldest_of_all, oldest);
    }
  };
  for (const auto& [partition, files] : partitions_) note(files.data);
  note(RepeatedData());

  FileList idle;
  for (const auto& [partition, files] : partitions_) {
    for (const LiveFile* deletes : files.position_deletes) {
      const auto targets = TargetsOf(*deletes);
      if (std::ranges::none_of(std::views::keys(targets), stays)) idle.push_back(deletes);
    }
    const std::int64_t oldest = IsGlobal(partition)
                                    ? oldest_of_all
                                    : oldest_of.try_emplace(partition, sequence).first->second;
    for (const LiveFile* deletes : files.equality_deletes) {
      if (deletes->sequence <= oldest) idle.push_back(deletes);
    }
  }
  return idle;
}

Status TableFiles::CountPositions(FileStore& store) {
  std::erase_if(counts_, [&](const auto& entry) { return Find(entry.first) == nullptr; });
  for (const auto& [uri, file] : live_.files()) {
    if (file.content != FileContent::kPositionDeletes || counts_.contains(uri)) continue;
    if (!file.referenced_file.empty()) {
      counts_[uri][file.referenced_file] = file.records;
    } else if (file.format == "parquet") {
      WEIR_ASSIGN(const RowsByFile rows, ReadPositionDeletes(store, file));
      auto& counts = counts_[uri];
      for (const auto& [data, positions] : rows) counts[data] = std::ssize(positions);
    }
  }
  return {};
}

void TableFiles::Index(const TableMetadata& table) {
  partitions_.clear();
  global_specs_.clear();
  global_deletes_.clear();
  position_deletes_.clear();
  for (const auto& [id, spec] : table.specs) {
    if (IsUnpartitioned(spec)) global_specs_.insert(id);
  }
  for (const auto& [uri, file] : live_.files()) {
    PartitionFiles& files = partitions_[file.partition];
    switch (file.content) {
      case FileContent::kData: files.data.push_back(&file); break;
      case FileContent::kPositionDeletes: files.position_deletes.push_back(&file); break;
      case FileContent::kEqualityDeletes:
        files.equality_deletes.push_back(&file);
        if (IsGlobal(file.partition)) global_deletes_.push_back(&file);
    }
  }
  for (const auto& [partition, files] : partitions_) {
    for (const LiveFile* deletes : files.position_deletes) {
      for (const auto& [data, rows] : TargetsOf(*deletes)) {
        position_deletes_[data].push_back(deletes);
      }
    }
  }
}

}  // namespace weir::iceberg
