#include "weir/connector/iceberg/target_rules.h"

#include <fmt/format.h>

#include <optional>
#include <string>
#include <utility>

#include "weir/base/text.h"
#include "weir/connector/iceberg/stored_record.h"
#include "weir/iceberg/errors.h"
#include "weir/iceberg/properties.h"
#include "weir/iceberg/spec_evolution.h"
#include "weir/model/partition_term.h"

namespace weir {

Result<Properties> CheckTargetSettings(const IcebergSinkSpec& spec) {
  if (spec.database.empty() || spec.table.empty()) {
    return iceberg::BadSetting("an Iceberg target needs a database and a table", "name both");
  }
  if (!spec.location.empty()) WEIR_TRY(iceberg::CheckLocation(spec.location));
  return CheckTableProperties(spec.table_properties);
}

Result<Properties> CheckTableProperties(Properties requested) {
  WEIR_ASSIGN(Properties properties, iceberg::CheckRequestedProperties(std::move(requested)));
  for (const auto& [name, value] : properties) {
    if (name.starts_with(PositionsKey("")) || name.starts_with(AnchorsKey(""))) {
      return iceberg::BadSetting(
          fmt::format("the table property '{}' is weir's own", Printable(name)),
          "remove it; `weir reset` moves the positions");
    }
  }
  return properties;
}

iceberg::Layout LayoutOf(const SinkSpec& sink, const IcebergSinkSpec& spec) {
  iceberg::Layout layout{.fields = sink.fields,
                         .key = sink.primary_key,
                         .partitions = spec.partitions,
                         .evolves = spec.evolves};
  layout.writes_equality_deletes = !layout.key.empty() && spec.deletes == DeleteMode::kEquality;
  return layout;
}

Status CheckFormatVersion(const iceberg::TableMetadata& table, std::string_view description) {
  if (table.format_version == iceberg::kFormatVersion) return {};
  return iceberg::NotSupported(
      fmt::format("{} has format version {}", description, table.format_version),
      "set its property 'format-version' to 2 with the engine that made it");
}

Status CheckTransforms(const iceberg::TableMetadata& table, bool is_keyed,
                       std::string_view description) {
  for (const auto& [id, spec] : table.specs) {
    if (id != table.spec_id && !is_keyed) continue;
    if (const std::optional<std::string> name = iceberg::FindUnknownTransform(spec, table)) {
      return iceberg::NotSupported(
          fmt::format("{} is partitioned by the transform '{}', which weir does not know",
                      description, Printable(*name)),
          "write to a table with Iceberg's own transforms");
    }
  }
  return {};
}

std::string SuggestFit(iceberg::Layout layout, const iceberg::TableMetadata& table) {
  const auto fits = [&] { return iceberg::PlanEvolution(layout, table).refusals.empty(); };
  if (!layout.evolves) {
    layout.evolves = true;
    if (fits()) {
      return "alter the table, or let weir do it with `iceberg.evolve: true` (in a SeaTunnel job, "
             "iceberg.table.schema-evolution-enabled)";
    }
  } else if (layout.partitions && !fits()) {
    for (PartitionTerm& term : *layout.partitions) term.name.clear();
    if (fits()) return "give the partition field another name, or none; nothing else has to change";
  }
  return "change the output or the table so that they agree, or write to another table";
}

void SetDifferingProperties(const Properties& wanted, const Properties& stored,
                            iceberg::Evolution& evolution) {
  for (const auto& [name, value] : wanted) {
    const auto before = stored.find(name);
    if (before != stored.end() && before->second == value) continue;
    evolution.update.properties[name] = value;
    evolution.changes.push_back(Printable(
        fmt::format("set table property {} to '{}'{}", name, value,
                    before == stored.end() ? "" : fmt::format(" (it is '{}')", before->second))));
  }
}

TargetOutlook OutlookOfNewTable(const iceberg::Layout& layout, const Properties& properties) {
  iceberg::Evolution creation;
  creation.changes.push_back(
      fmt::format("create the table, with {}", Counted(std::ssize(layout.fields), "column")));
  SetDifferingProperties(properties, {}, creation);
  TargetOutlook outlook{.changes = std::move(creation.changes)};
  if (!layout.partitions) return outlook;
  for (const PartitionTerm& term : *layout.partitions) outlook.partitions.push_back(ToString(term));
  return outlook;
}

bool IsTended(const UpkeepSpec& upkeep, const Properties& properties) {
  const auto mark = properties.find(iceberg::kCreatedByWeir);
  return upkeep.enabled.value_or(mark != properties.end() && mark->second == "true");
}

}  // namespace weir
