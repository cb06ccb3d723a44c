#include "weir/iceberg/scan.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "weir/iceberg/manifest_entries.h"

namespace weir::iceberg {

Result<TableScan> TableScan::Plan(const Table& table) {
  std::vector<ManifestFile> manifests;
  if (const Snapshot* snapshot = table.metadata.current()) {
    WEIR_ASSIGN(manifests, ReadManifestList(*table.store, *snapshot));
  }
  // Writers put the newest manifest first, and format version 1 has no other sign of order.
  std::ranges::reverse(manifests);
  std::vector<LiveFile> data;
  std::vector<LiveFile> deletes;
  const auto collect = [&](const FetchedManifest& manifest) -> Result<bool> {
    WEIR_ASSIGN(std::vector<LiveFile> files, DecodeLiveFiles(table.metadata, manifest));
    for (LiveFile& file : files) {
      std::vector<LiveFile>& alike = file.content == FileContent::kData ? data : deletes;
      alike.push_back(std::move(file));
    }
    return true;
  };
  WEIR_TRY(FetchManifests(*table.store, manifests, collect));
  std::ranges::stable_sort(data, {}, &LiveFile::sequence);

  TableScan scan;
  scan.schema_ = table.metadata.schema;
  WEIR_ASSIGN(scan.rows_, LiveRows::Open(table, scan.schema_, std::move(data), std::move(deletes)));
  return scan;
}

Result<std::shared_ptr<arrow::RecordBatch>> TableScan::Next() {
  WEIR_ASSIGN(LiveRows::Rows rows, rows_->Next());
  return std::move(rows.batch);
}

}  // namespace weir::iceberg
