#include "weir/dialect/fluid/table_settings.h"

#include <fmt/format.h>

#include <chrono>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/dialect/iceberg_settings.h"
#include "weir/model/partition_term.h"

namespace weir::fluid {
namespace {

constexpr std::int64_t kMostInt = std::numeric_limits<int>::max();

/// Nothing after a fault, which the JSON Schema may have reported.
std::optional<PartitionTerm> ReadSpecField(SettingsReader& reader, const Node& field) {
  reader.CheckKeys(field, {"name", "sourceColumn", "transform", "numBuckets", "width"});
  if (!reader.IsIntact(field, {"name", "sourceColumn", "transform", "numBuckets", "width"}) ||
      !field["sourceColumn"].is_string() || !field["transform"].is_string()) {
    return std::nullopt;
  }
  std::string transform = field["transform"].text;
  for (const auto& [owner, key] : {std::pair("bucket", "numBuckets"), {"truncate", "width"}}) {
    if (field["transform"].text != owner) {
      reader.AddError(field[key], "conflicting-settings",
                      fmt::format("'{}' is only for the transform {}", key, owner), "remove it");
      continue;
    }
    if (!field[key].exists()) {
      reader.AddError(
          field, "missing-setting",
          fmt::format("the partitionSpec entry for {} needs '{}', since its transform is {}",
                      Quoted(field["sourceColumn"].text), key, owner));
    }
    const std::optional<std::int64_t> parameter = ReadPositive(reader, field[key], kMostInt);
    if (!parameter) return std::nullopt;
    transform += fmt::format("[{}]", *parameter);
  }
  return PartitionTerm{.column = field["sourceColumn"].text,
                       .transform = ParseTransform(transform),
                       .name = field["name"].text,
                       .location = field["sourceColumn"].location};
}

std::optional<std::vector<PartitionTerm>> ReadPartitions(SettingsReader& reader,
                                                         const Node& binding) {
  const Node& spec = binding["icebergConfig"]["partitionSpec"];
  const Node& short_form = binding["location"]["partitionBy"];
  if (!spec.is_list()) return ReadPartitionTerms(reader, short_form);
  reader.WarnNoEffect(short_form, "beside icebergConfig.partitionSpec");
  std::vector<PartitionTerm> terms;
  for (const Node& field : spec.items()) {
    if (auto term = ReadSpecField(reader, field)) terms.push_back(*std::move(term));
  }
  return terms;
}

UpkeepSpec ReadUpkeep(SettingsReader& reader, const Node& management) {
  constexpr std::int64_t kLongestAge =
      std::chrono::milliseconds(std::chrono::years(10'000)).count();
  const Node& retention = management["snapshotRetention"];
  const Node& compaction = management["compaction"];
  // FLUID leaves these objects open, so a misspelt key would pass in silence.
  reader.CheckKeys(management, {"writeFormat", "snapshotRetention", "compaction"},
                   Severity::kWarning);
  reader.CheckKeys(retention, {"maxSnapshotAgeMs", "minSnapshotsToKeep"}, Severity::kWarning);
  reader.CheckKeys(compaction, {"enabled", "targetFileSizeMb"}, Severity::kWarning);
  UpkeepSpec upkeep{.min_snapshots =
                        ReadPositive(reader, retention["minSnapshotsToKeep"], kMostInt)};
  if (const Node& enabled = compaction["enabled"]; enabled.exists()) {
    upkeep.compacts = Lowercase(enabled.text) != "false";
  }
  if (const auto size = ReadPositive(reader, compaction["targetFileSizeMb"], kMostInt)) {
    upkeep.target_file_bytes = *size * kMiB;
  }
  if (const auto age = ReadPositive(reader, retention["maxSnapshotAgeMs"], kLongestAge)) {
    upkeep.max_snapshot_age = std::chrono::milliseconds(*age);
  }
  return upkeep;
}

}  // namespace

void ReadTableSettings(SettingsReader& reader, const Node& expose, const Node& own,
                       IcebergSinkSpec& table) {
  const std::string& policy = expose["contract"]["schemaPolicy"].text;
  table.evolves = policy != "strict" && policy != "discover_and_freeze";
  table.partitions = ReadPartitions(reader, expose["binding"]);
  table.upkeep = ReadUpkeep(reader, expose["iceberg"]);
  ReadIcebergSettings(reader, own, table);
  if (policy == "evolve_all") reader.WarnNotEnforced(expose["contract"], {"schemaPolicy"});
}

void RefuseTableSettings(SettingsReader& reader, const Node& expose) {
  const std::string hint = "only an Iceberg table has partitions; remove it";
  reader.RefuseKeys(expose["binding"]["location"], {"partitionBy"}, hint);
  reader.RefuseKeys(expose["binding"]["icebergConfig"], {"partitionSpec"}, hint);
  reader.WarnNotEnforced(expose["iceberg"], {"snapshotRetention", "compaction"});
  if (expose["contract"]["schemaPolicy"].text.starts_with("evolve")) {
    reader.WarnNotEnforced(expose["contract"], {"schemaPolicy"});
  }
}

}  // namespace weir::fluid
