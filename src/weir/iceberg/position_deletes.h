#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/data_writer.h"
#include "weir/iceberg/metadata.h"
#include "weir/storage/file_store.h"

namespace weir::iceberg {

/// Positions of rows, by the URI of their data file.
using RowsByFile = std::map<std::string, std::vector<std::int64_t>>;

/// The field id of a delete file's column `file_path`.
inline constexpr int kDeletedPathId = 2147483546;

/// Streams the rows of a delete file.
Status ForEachPositionDelete(
    FileStore& store, const LiveFile& deletes,
    const std::function<void(std::string_view uri, std::int64_t position)>& visit);

/// Each file's positions ascend.
Result<RowsByFile> ReadPositionDeletes(FileStore& store, const LiveFile& deletes);

/// The delete files for rows of each partition's data files, in any order and with repeats.
Result<std::vector<NewFile>> WritePositionDeletes(std::map<Partition, RowsByFile> rows,
                                                  const TableMetadata& table);
/// Those of one partition, for a caller that passes them to SyncFiles().
Result<std::vector<NewFile>> WriteUnsyncedPositionDeletes(RowsByFile rows,
                                                          const Partition& partition,
                                                          const TableMetadata& table);

}  // namespace weir::iceberg
