#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "weir/base/result.h"
#include "weir/base/units.h"
#include "weir/model/format.h"
#include "weir/model/type.h"

namespace parquet {
class FileMetaData;
}

namespace weir {

struct ParquetOptions {
  ParquetCodec codec = ParquetCodec::kZstd;
  /// By default 1 for zstd, and the codec's own for the others.
  std::optional<int> compression_level;
  /// A row group stays in memory, compressed, until it has this size.
  std::int64_t row_group_bytes = 32 * kMiB;
  /// Each full row group then sets off for the disk at once, so that the sync has less to wait for.
  bool will_be_synced = false;
};

/// Writes one local Parquet file, with statistics for every column.
class ParquetWriter {
 public:
  /// Unless Close() succeeds, the file is of no use, and the caller removes it.
  static Result<std::unique_ptr<ParquetWriter>> Create(const std::string& path,
                                                       const Schema& schema,
                                                       const ParquetOptions& options);
  virtual ~ParquetWriter() = default;

  /// The batch has the Arrow form of the schema.
  [[nodiscard]] virtual Status Write(const arrow::RecordBatch& batch) = 0;
  /// About the size that the file would have if it were closed now.
  [[nodiscard]] virtual std::int64_t size() const = 0;
  /// About how much memory it holds.
  [[nodiscard]] virtual std::int64_t held_bytes() const = 0;
  /// Ends the row group early, and so lets go of that memory.
  [[nodiscard]] virtual Status Release() = 0;
  /// Returns the footer. It does not sync the file to the disk.
  [[nodiscard]] virtual Result<std::shared_ptr<parquet::FileMetaData>> Close() = 0;
};

}  // namespace weir
