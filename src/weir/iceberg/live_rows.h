#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/catalog.h"
#include "weir/iceberg/equality_deletes.h"
#include "weir/iceberg/manifest.h"

namespace weir::iceberg {

/// The rows of some data files that no delete file has removed, file by file and in their order.
class LiveRows {
 public:
  struct Rows {
    /// Null after the last.
    std::shared_ptr<arrow::RecordBatch> batch;
    /// An index into the data files that were given.
    std::size_t file = 0;
    /// Where each row is in its file.
    std::vector<std::int64_t> positions;
  };

  /// Reads the columns `fields`, which have the table's types and ids. Of `delete_files`, position
  /// and equality deletes alike, it applies to each file those that Iceberg's rules say. It refuses
  /// a file that is not Parquet, and keeps what it needs of `table`.
  static Result<std::unique_ptr<LiveRows>> Open(const Table& table, const Schema& fields,
                                                std::vector<LiveFile> data_files,
                                                std::vector<LiveFile> delete_files);
  /// The same, of files to which some deletes have been applied already.
  static Result<std::unique_ptr<LiveRows>> OpenMasked(const Table& table, const Schema& fields,
                                                      std::vector<MaskedFile> data_files,
                                                      std::vector<LiveFile> delete_files);
  virtual ~LiveRows() = default;

  [[nodiscard]] virtual Result<Rows> Next() = 0;
};

}  // namespace weir::iceberg
