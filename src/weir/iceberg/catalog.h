#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/metadata.h"
#include "weir/model/type.h"
#include "weir/storage/file_store.h"

namespace weir::iceberg {

struct TableName {
  std::string database;
  std::string table;
};

/// A table as it was at one moment.
struct Table {
  TableMetadata metadata;
  /// The file that holds `metadata`; a REST catalog need not say.
  std::string metadata_file;
  /// Reaches the table's files.
  std::shared_ptr<FileStore> store;
};

struct NewTable {
  /// The catalog gives the fields their ids.
  Schema schema;
  /// Empty leaves it to the catalog.
  std::string location;
  Properties properties;
  /// The names of top-level fields, all of them required.
  std::vector<std::string> key;
  /// Each names a field of `schema`.
  std::vector<PartitionTerm> partitions;
};

struct SchemaUpdate {
  /// Every field has its id; a new one's is above the table's last.
  Schema fields;
  std::vector<int> identifier_ids;
};

/// Its parts land together or not at all. One with a snapshot changes no schema or spec.
struct TableUpdate {
  /// Added, and made the head of `main`.
  std::optional<Snapshot> snapshot;
  /// Set; the table keeps its others.
  Properties properties;
  /// Added, and made current.
  std::optional<SchemaUpdate> schema;
  /// Made the default, and added unless the table has one with these fields. Its id is ignored.
  std::optional<PartitionSpec> spec;
  /// Adds a spec with no fields, for equality deletes that hold in every partition.
  bool adds_unpartitioned_spec = false;
  /// These two land only if every ref of the base is where it was. No file is removed.
  std::vector<std::int64_t> expired_snapshots;
  std::vector<std::string> expired_refs;
};

/// Knows the current version of each table. One thread uses it.
class Catalog {
 public:
  virtual ~Catalog() = default;

  /// Nothing if the table does not exist.
  [[nodiscard]] virtual Result<std::optional<Table>> Load(const TableName& name) = 0;

  /// Creates the table and its namespace where they are missing, whoever else does so too.
  [[nodiscard]] virtual Result<Table> LoadOrCreate(const TableName& name,
                                                   const NewTable& wanted) = 0;

  /// Returns false if the table is no longer as `base` in a way that matters to the update. After
  /// kUnavailable the update may have landed, or may yet.
  [[nodiscard]] virtual Result<bool> Commit(const TableName& name, const Table& base,
                                            const TableUpdate& update) = 0;
};

}  // namespace weir::iceberg
