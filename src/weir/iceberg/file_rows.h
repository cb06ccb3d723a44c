#pragma once

#include <arrow/type_fwd.h>

#include <map>
#include <memory>
#include <string>

#include "weir/base/result.h"
#include "weir/format/parquet/reader.h"
#include "weir/iceberg/catalog.h"
#include "weir/iceberg/manifest.h"

namespace weir::iceberg {

/// Refuses a file of another format.
Status CheckParquet(const LiveFile& file);

/// Whether the file stores this column of the table, at the top level.
Result<bool> HasColumn(const Table& table, const LiveFile& file, const Field& column);

/// All rows of one file, whose columns are found by id or by the table's name mapping. A table that
/// came from Hive keeps the source of an identity partition in the manifest alone, so where the
/// file lacks such a column, it has the partition's value.
class FileRows {
 public:
  static Result<FileRows> Open(const Table& table, const LiveFile& file, const Schema& fields);

  /// Null after the last.
  [[nodiscard]] Result<std::shared_ptr<arrow::RecordBatch>> Next();

 private:
  Schema fields_;
  /// The partition's values that are not null, by the id of their source column.
  std::map<int, std::string> constants_;
  /// What the reader would yield under the table's names; null if it does.
  std::shared_ptr<arrow::Schema> renamed_;
  std::unique_ptr<ParquetReader> reader_;
};

}  // namespace weir::iceberg
