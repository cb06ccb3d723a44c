#include "weir/connector/iceberg/target.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "weir/base/backoff.h"
#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/connector/iceberg/target_rules.h"
#include "weir/iceberg/fit.h"
#include "weir/iceberg/rest_client.h"
#include "weir/iceberg/spec_evolution.h"
#include "weir/iceberg/upkeep_properties.h"

namespace weir {

using iceberg::Evolution;
using iceberg::Table;
using iceberg::TableMetadata;

Result<IcebergTarget> IcebergTarget::Make(const SinkSpec& sink, const IcebergSinkSpec& spec,
                                          std::unique_ptr<iceberg::Catalog> catalog) {
  const bool is_rest = spec.catalog == CatalogKind::kRest;
  IcebergTarget target;
  target.catalog_ = std::move(catalog);
  target.name_ = {.database = spec.database, .table = spec.table};
  target.description_ = Printable(
      fmt::format("Iceberg table {}.{} {}", spec.database, spec.table,
                  is_rest ? "at " + iceberg::WithoutUserInfo(spec.uri) : "in " + spec.warehouse));
  target.declared_at_ = sink.location;
  target.spec_ = spec;
  target.layout_ = LayoutOf(sink, spec);
  const auto located = [&](Error error) {
    if (error.location.file.empty()) error.location = sink.location;
    return error;
  };
  WEIR_ASSIGN(target.properties_, CheckTargetSettings(spec).transform_error(located));
  return target;
}

Result<std::optional<Table>> IcebergTarget::Load() {
  WEIR_ASSIGN(std::optional<Table> table, catalog_->Load(name_));
  WEIR_TRY(CheckIdentity(table ? &table->metadata : nullptr));
  if (!table && !spec_.creates_table) {
    return Fail(ErrorKind::kInvalid, "table-missing", description_ + " does not exist",
                "create it, or set schema_save_mode to CREATE_SCHEMA_WHEN_NOT_EXIST", declared_at_);
  }
  return table;
}

Result<Table> IcebergTarget::LoadExisting() {
  WEIR_ASSIGN(std::optional<Table> table, Load());
  if (!table) {
    return Fail(ErrorKind::kInvalid, "table-missing", description_ + " does not exist",
                "`weir run` creates it; if it ran with --warehouse, pass the same here");
  }
  return *std::move(table);
}

Result<TargetOutlook> IcebergTarget::Inspect() {
  WEIR_ASSIGN(const std::optional<Table> table, Load());
  if (!table) {
    WEIR_TRY(CheckCreatable());
    TargetOutlook outlook = OutlookOfNewTable(layout_, properties_);
    outlook.has_upkeep = spec_.upkeep.enabled.value_or(true);
    return outlook;
  }
  const TableMetadata& metadata = table->metadata;
  WEIR_ASSIGN(const Evolution evolution, Evolve(layout_, properties_, metadata));
  const iceberg::TableUpdate& update = evolution.update;
  TargetOutlook outlook{.exists = true, .changes = evolution.changes};
  outlook.partitions =
      iceberg::DescribeSpec(update.spec ? *update.spec : metadata.spec(),
                            update.schema ? update.schema->fields : metadata.schema);
  Properties properties = properties_;
  properties.insert(metadata.properties.begin(), metadata.properties.end());
  outlook.has_upkeep = IsTended(spec_.upkeep, properties);
  return outlook;
}

Status IcebergTarget::Prepare() {
  using namespace std::chrono_literals;
  constexpr int kAttempts = 10;
  Backoff backoff(5ms, 500ms);
  iceberg::Layout layout = layout_;
  Properties properties = properties_;
  WEIR_ASSIGN(Table table, LoadOrCreate());
  WEIR_ASSIGN(Evolution evolution, Evolve(layout, properties, table.metadata));
  for (int attempt = 0; !evolution.changes.empty(); ++attempt) {
    if (attempt == kAttempts) return Busy();
    const Result<bool> committed = Commit(table, evolution.update);
    if (committed == false) std::this_thread::sleep_for(backoff.NextPause());
    if (committed == true) {
      // Whatever differs from now on is a later writer's doing, and stays.
      layout.evolves = false;
      layout.partitions.reset();
      properties.clear();
    }
    // The ids are the catalog's to give, and after an error only the table tells what landed.
    Result<Table> reloaded = LoadExisting();
    if (!reloaded) return std::unexpected(committed ? reloaded.error() : committed.error());
    table = *std::move(reloaded);
    WEIR_ASSIGN(Evolution rest, Evolve(layout, properties, table.metadata));
    if (!committed && rest.changes == evolution.changes) return std::unexpected(committed.error());
    if (committed == true || rest.changes.empty()) {
      for (const std::string& change : evolution.changes) Log(LogLevel::kInfo, change);
    }
    evolution = std::move(rest);
  }
  iceberg::WarnOfUpkeepProperties(table.metadata.properties, properties_);
  return Adopt(table.metadata);
}

Status IcebergTarget::CheckStillFits(const TableMetadata& table) const {
  WEIR_TRY(CheckFormatVersion(table, description_));
  iceberg::Fit fit = iceberg::FitFields(fields_, table.schema);
  if (auto misfit = iceberg::FindKeyMisfit(layout_.key, table)) fit.misfits.push_back(*misfit);
  if (!fit.misfits.empty()) {
    return Mismatch(fit.misfits,
                    "it was changed while weir was running; `weir plan` says whether a new run "
                    "can go on");
  }
  if (!iceberg::SameFieldIds(fit.fields, fields_)) {
    return Fail(
        ErrorKind::kExternal, "table-changed",
        fmt::format("a column of {} was replaced by another of the same name", description_),
        "run weir again, which goes on from the last commit with the new column");
  }
  const auto spec = table.specs.find(prepared_.spec_id);
  if (spec != table.specs.end() && iceberg::SamePartitions(spec->second, prepared_.spec())) {
    return {};
  }
  return Fail(
      ErrorKind::kExternal, "table-changed",
      fmt::format("the partition spec that this run writes was removed from {}", description_),
      "run weir again, which goes on from the last commit");
}

Result<bool> IcebergTarget::Commit(const Table& base, const iceberg::TableUpdate& update) {
  return catalog_->Commit(name_, base, update);
}

std::unexpected<Error> IcebergTarget::Busy() const {
  return Fail(ErrorKind::kUnavailable, "table-busy",
              fmt::format("every commit to {} conflicts with another writer's", description_),
              "have the other writers commit less often");
}

Status IcebergTarget::CheckIdentity(const TableMetadata* table) {
  if (!uuid_ && table != nullptr) uuid_ = table->uuid;
  if (!uuid_ || (table != nullptr && table->uuid == *uuid_)) return {};
  return Fail(ErrorKind::kExternal, "table-changed",
              fmt::format("{} was dropped{} while weir was running", description_,
                          table == nullptr ? "" : " and created again"),
              "run weir again to fill a new table from the start");
}

Status IcebergTarget::CheckCreatable() const {
  if (!spec_.needs_location || !spec_.location.empty()) return {};
  return Fail(ErrorKind::kInvalid, "missing-setting",
              description_ + " does not exist, and its catalog chooses no location for a new table",
              "set `iceberg.location`, such as s3://BUCKET/DATABASE/TABLE, or create the table",
              declared_at_);
}

Result<Table> IcebergTarget::LoadOrCreate() {
  if (!spec_.creates_table) return LoadExisting();
  if (Status creatable = CheckCreatable(); !creatable) {
    WEIR_ASSIGN(std::optional<Table> table, Load());
    if (!table) return std::unexpected(std::move(creatable).error());
    return *std::move(table);
  }
  iceberg::NewTable wanted{.schema = layout_.fields, .location = spec_.location};
  wanted.properties = iceberg::NewTableProperties(properties_);
  wanted.properties.emplace(iceberg::kCreatedByWeir, "true");
  wanted.key = layout_.key;
  if (layout_.partitions) wanted.partitions = *layout_.partitions;
  WEIR_ASSIGN(Table table, catalog_->LoadOrCreate(name_, wanted));
  WEIR_TRY(CheckIdentity(&table.metadata));
  return table;
}

Result<Evolution> IcebergTarget::Evolve(const iceberg::Layout& layout, const Properties& properties,
                                        const TableMetadata& table) const {
  WEIR_TRY(CheckFormatVersion(table, description_));
  WEIR_TRY(CheckTransforms(table, !layout.key.empty(), description_));
  Evolution evolution = iceberg::PlanEvolution(layout, table);
  if (!evolution.refusals.empty()) return Mismatch(evolution.refusals, SuggestFit(layout_, table));
  WEIR_TRY(OptionsFor(table));
  SetDifferingProperties(properties, table.properties, evolution);
  return evolution;
}

Status IcebergTarget::Adopt(const TableMetadata& table) {
  WEIR_ASSIGN(write_options_, OptionsFor(table));
  fields_ = iceberg::FitFields(layout_.fields, table.schema).fields;
  key_.clear();
  for (const std::string& name : layout_.key) key_.push_back(*FindField(fields_, name));
  std::ranges::sort(key_, {}, [&](int index) { return fields_[index].id; });
  prepared_ = table;
  return {};
}

std::unexpected<Error> IcebergTarget::Mismatch(const std::vector<std::string>& misfits,
                                               std::string hint) const {
  return Fail(ErrorKind::kInvalid, "table-mismatch",
              fmt::format("{} does not fit the output: {}", description_, fmt::join(misfits, "; ")),
              std::move(hint), declared_at_);
}

Result<iceberg::WriteOptions> IcebergTarget::OptionsFor(const TableMetadata& table) const {
  Properties properties = properties_;
  properties.insert(table.properties.begin(), table.properties.end());
  WEIR_ASSIGN(auto options, iceberg::ReadWriteOptions(properties, table.location));
  WEIR_TRY(iceberg::CheckLocation(options.data_folder));
  WEIR_TRY(iceberg::CheckLocation(options.metadata_folder));
  return options;
}

}  // namespace weir
