#include "weir/connector/iceberg/survey.h"

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "weir/connector/iceberg/stored_record.h"
#include "weir/iceberg/manifest.h"

namespace weir {
namespace {

/// Nothing once that snapshot has expired.
std::optional<std::int64_t> LastCommitMillis(const iceberg::TableMetadata& table,
                                             const std::string& pipeline) {
  const std::string key = PositionsKey(pipeline);
  for (const iceberg::Snapshot* snapshot : table.Ancestry()) {
    const auto operation = snapshot->summary.find("operation");
    const bool is_upkeep = operation != snapshot->summary.end() && operation->second == "replace";
    if (!is_upkeep && snapshot->summary.contains(key)) return snapshot->timestamp_millis;
  }
  return std::nullopt;
}

Result<TableSurvey> CountFiles(const iceberg::Table& table) {
  TableSurvey survey{.snapshots = std::ssize(table.metadata.snapshots)};
  const iceberg::Snapshot* current = table.metadata.current();
  if (current == nullptr) return survey;
  WEIR_ASSIGN(const auto manifests, iceberg::ReadManifestList(*table.store, *current));
  std::set<iceberg::Partition> partitions;
  for (const iceberg::ManifestFile& manifest : manifests) {
    WEIR_ASSIGN(const auto files, iceberg::ReadLiveFiles(*table.store, table.metadata, manifest));
    for (const iceberg::LiveFile& file : files) {
      const bool is_data = file.content == iceberg::FileContent::kData;
      ++(is_data ? survey.data_files : survey.delete_files);
      (is_data ? survey.rows : survey.deletes) += file.records;
      survey.bytes += file.bytes;
      if (is_data) partitions.insert(file.partition);
    }
  }
  survey.manifests = std::ssize(manifests);
  survey.partitions = std::ssize(partitions);
  return survey;
}

}  // namespace

Result<TargetSurvey> SurveyIcebergTable(IcebergTarget& target, const std::string& pipeline) {
  WEIR_ASSIGN(const std::optional<iceberg::Table> table, target.Load());
  TargetSurvey survey;
  if (!table) return survey;
  survey.committed_millis = LastCommitMillis(table->metadata, pipeline);
  WEIR_ASSIGN(survey.table, CountFiles(*table));
  return survey;
}

}  // namespace weir
