#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/data_writer.h"
#include "weir/iceberg/partition.h"

namespace weir::iceberg {

/// Writes rows to the data files of their partitions, in bounded memory however many those are. It
/// uses no network.
class TableWriter {
 public:
  /// The fields have the table's types and ids. A source column of `spec` that they lack is null.
  /// The writer holds about `buffer_bytes` at most.
  static Result<std::unique_ptr<TableWriter>> Make(const Schema& schema, const PartitionSpec& spec,
                                                   WriteOptions options, std::int64_t buffer_bytes);
  virtual ~TableWriter() = default;

  /// `tags` has one for each row, in every call or in none; see NewFile::tags.
  [[nodiscard]] virtual Status Write(const arrow::RecordBatch& batch,
                                     std::span<const std::int64_t> tags) = 0;
  /// The files since the last call.
  [[nodiscard]] virtual Result<std::vector<NewFile>> Finish() = 0;
  /// It has rows of so many partitions that their files' metadata will take its memory, and so it
  /// should be finished soon.
  [[nodiscard]] virtual bool is_crowded() const { return false; }
};

}  // namespace weir::iceberg
