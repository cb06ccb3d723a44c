#include "weir/iceberg/manifest_series.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "weir/base/random.h"

namespace weir::iceberg {

Status ManifestSeries::Add(const EntryHistory& history, const DataFile& file) {
  if (!open_) {
    WEIR_ASSIGN(open_, ManifestEncoder::Make(target_.table, file.partition.spec_id,
                                             file.content != FileContent::kData));
  }
  WEIR_TRY(open_->Add(history, file));
  return open_->size() < target_.options.target_bytes ? Status() : Store();
}

Result<std::vector<ManifestFile>> ManifestSeries::Finish() {
  if (open_) WEIR_TRY(Store());
  return std::move(stored_);
}

Status ManifestSeries::Store() {
  WEIR_ASSIGN(auto encoded, std::exchange(open_, std::nullopt)->Finish(target_.snapshot_id));
  encoded.listed.uri = fmt::format("{}/{}-m{}.avro", target_.folder, NewUuid(), stored_.size());
  WEIR_TRY(target_.files.Write(encoded.listed.uri, encoded.bytes));
  stored_.insert(stored_.begin(), std::move(encoded.listed));
  return {};
}

Result<std::vector<ManifestFile>> WriteAdditions(const ManifestTarget& target,
                                                 std::span<const NewFile> files) {
  std::map<std::pair<bool, int>, ManifestSeries> groups;
  for (const NewFile& file : files) {
    const std::pair group(file.data.content != FileContent::kData, file.data.partition.spec_id);
    const EntryHistory history{.snapshot_id = target.snapshot_id, .sequence = file.sequence};
    WEIR_TRY(groups.try_emplace(group, target).first->second.Add(history, file.data));
  }
  std::vector<ManifestFile> manifests;
  for (auto& [group, series] : groups) {
    WEIR_ASSIGN(const std::vector<ManifestFile> stored, series.Finish());
    manifests.insert(manifests.end(), stored.begin(), stored.end());
  }
  return manifests;
}

}  // namespace weir::iceberg
