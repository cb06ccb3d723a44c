#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/live_files.h"

namespace weir::iceberg {

using FileList = std::vector<const LiveFile*>;

/// Unlike that of addresses, this order is the same in every run.
struct ByUri {
  bool operator()(const LiveFile* left, const LiveFile* right) const {
    return left->uri < right->uri;
  }
};

struct PartitionFiles {
  FileList data;
  FileList position_deletes;
  FileList equality_deletes;
};

/// The live files of a table by partition, and which deletes apply to which rows.
class TableFiles {
 public:
  /// Reads the manifests and position deletes that are new. It ends every pointer that was given
  /// out, and after a failure nothing else may be called until it succeeds.
  [[nodiscard]] Status Refresh(const Table& table);

  [[nodiscard]] const std::map<Partition, PartitionFiles>& partitions() const {
    return partitions_;
  }
  [[nodiscard]] const std::vector<ManifestFile>& manifests() const { return live_.manifests(); }
  /// Null unless it is live.
  [[nodiscard]] const LiveFile* Find(const std::string& uri) const;

  /// Whether the manifests list it more than once.
  [[nodiscard]] bool IsRepeated(const std::string& uri) const {
    return live_.repeats().contains(uri);
  }
  /// The entries of data files beyond the newest of each, which partitions() lacks.
  [[nodiscard]] FileList RepeatedData() const;

  /// The equality deletes that hold in every partition.
  [[nodiscard]] const FileList& global_deletes() const { return global_deletes_; }
  /// Whether the partition's equality deletes hold in every other.
  [[nodiscard]] bool IsGlobal(const Partition& partition) const {
    return global_specs_.contains(partition.spec_id);
  }
  /// The delete files that apply to a data file, or may.
  [[nodiscard]] FileList DeletesOf(const LiveFile& data) const;
  /// How many of its rows position deletes name, with repeats.
  [[nodiscard]] std::int64_t DeletedRows(const LiveFile& data) const;
  /// The live data files in which a file of position deletes removes rows, and how many.
  [[nodiscard]] std::map<const LiveFile*, std::int64_t> TargetsOf(const LiveFile& deletes) const;

  /// The delete files that apply to no data file, once those in `leaving` are replaced by files
  /// with the sequence number `sequence`.
  [[nodiscard]] FileList IdleDeletes(const std::set<std::string>& leaving,
                                     std::int64_t sequence) const;

 private:
  Status CountPositions(FileStore& store);
  void Index(const TableMetadata& table);

  LiveFiles live_;
  /// For each file of position deletes that weir can read: its rows, by their data file's URI.
  std::map<std::string, std::map<std::string, std::int64_t>> counts_;
  std::map<Partition, PartitionFiles> partitions_;
  std::set<int> global_specs_;
  FileList global_deletes_;
  std::map<const LiveFile*, FileList> position_deletes_;
};

}  // namespace weir::iceberg
