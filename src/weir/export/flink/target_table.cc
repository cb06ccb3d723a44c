#include "weir/export/flink/target_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <variant>
#include <vector>

#include "weir/base/text.h"
#include "weir/export/flink/catalog.h"
#include "weir/export/flink/quote.h"
#include "weir/export/flink/types.h"
#include "weir/model/flink_operator.h"
#include "weir/model/partition_term.h"

namespace weir::flink {
namespace {

using Terms = std::vector<PartitionTerm>;

/// Flink takes a table's properties for the options of its sink, where these have a meaning.
constexpr auto kSinkOptionNames = std::to_array<std::string_view>(
    {"branch", "compaction-enabled", "compression-codec", "compression-level", "connector",
     "distribution-mode", "location", "overwrite-enabled", "src-catalog", "target-file-size-bytes",
     "uid-suffix", "upsert-enabled", "use-dynamic-iceberg-sink", "write-format",
     "write-parallelism"});

const IcebergSinkSpec& TableOf(const SinkSpec& sink) {
  return std::get<IcebergSinkSpec>(sink.connector);
}

Terms TermsOf(const SinkSpec& sink) { return TableOf(sink).partitions.value_or(Terms()); }

bool IsIdentity(const PartitionTerm& term) {
  return term.transform.kind == TransformKind::kIdentity;
}

/// The first, at any depth, for which `is_wanted` holds.
const Field* FindDeep(const Schema& fields, bool (*is_wanted)(const Field&)) {
  for (const Field& field : fields) {
    if (is_wanted(field)) return &field;
    if (const Field* found = FindDeep(field.type.children, is_wanted)) return found;
  }
  return nullptr;
}

/// What Flink's DDL cannot say of the table, and where the file asks for it.
std::optional<Written> FindBeyondDdl(const SinkSpec& sink) {
  for (const PartitionTerm& term : TermsOf(sink)) {
    if (IsIdentity(term) && PartitionName(term) == term.column) continue;
    return Written{fmt::format("the partition '{}'", Printable(ToString(term))), term.location};
  }
  const auto is_uuid = [](const Field& field) { return field.type.kind == TypeKind::kUuid; };
  if (const Field* field = FindDeep(sink.fields, is_uuid)) {
    return Written{fmt::format("the type uuid of '{}'", field->name), field->location};
  }
  if (TableOf(sink).needs_location && TableOf(sink).location.empty()) {
    return Written{"a table with no location in Glue", sink.location};
  }
  return std::nullopt;
}

void CheckPartitions(const SinkSpec& sink, Diagnostics& diagnostics) {
  const Terms terms = TermsOf(sink);
  for (const PartitionTerm& term : terms) {
    const std::string name = Printable(ToString(term));
    if (!sink.primary_key.empty() && !std::ranges::contains(sink.primary_key, term.column)) {
      diagnostics.AddError(
          "not-supported", term.location,
          fmt::format("the partition '{}' is not of the primary key {}, as Flink's upserts need",
                      name, Listed(sink.primary_key)),
          "partition by the key's columns; a row that moved would else stay in both partitions");
    } else if (std::ranges::all_of(terms, IsIdentity) && !FindField(sink.fields, term.column)) {
      // Flink is told of a table's partitions only if all are identities, and then checks them.
      diagnostics.AddError(
          "not-supported", term.location,
          fmt::format("the partition '{}' is a field of a struct, which Flink does not take", name),
          "map it to a column of its own");
    }
  }
}

void WarnOfUpkeep(const SinkSpec& sink, Diagnostics& diagnostics) {
  const UpkeepSpec& upkeep = TableOf(sink).upkeep;
  std::vector<std::string> asked;
  if (upkeep.compacts.value_or(upkeep.target_file_bytes.has_value())) {
    asked.emplace_back("compaction");
  }
  if (upkeep.max_snapshot_age || upkeep.min_snapshots) asked.emplace_back("snapshot retention");
  if (!upkeep.enabled.value_or(!asked.empty())) return;
  diagnostics.AddWarning("no-effect", sink.location,
                         "a Flink job does no upkeep" + (asked.empty() ? "" : " " + Listed(asked)),
                         "run `weir maintain FILE` beside it from time to time");
}

/// With the defaults of a table that weir creates.
Properties NewTableOptions(const IcebergSinkSpec& table) {
  Properties options = table.table_properties;
  options["format-version"] = "2";
  options.insert({{"weir.created", "true"},
                  {"write.metadata.delete-after-commit.enabled", "true"},
                  {"write.parquet.compression-codec", "zstd"}});
  if (!table.location.empty()) options["location"] = table.location;
  return options;
}

}  // namespace

void CheckTargetTable(const SinkSpec& sink, Diagnostics& diagnostics) {
  const IcebergSinkSpec& table = TableOf(sink);
  CheckPartitions(sink, diagnostics);
  WarnOfUpkeep(sink, diagnostics);
  const auto is_too_long = [](const Field& field) { return !CanQuoteName(field.name); };
  if (const Field* field = FindDeep(sink.fields, is_too_long)) {
    diagnostics.AddError(
        "not-supported", field->location,
        fmt::format("Flink cannot name the column '{}'", Printable(field->name, 80)),
        "use at most 256 characters");
  }
  for (const auto& [name, value] : table.table_properties) {
    if (!std::ranges::contains(kSinkOptionNames, Lowercase(name))) continue;
    diagnostics.AddError(
        "not-supported", sink.location,
        fmt::format("Flink would take the table property '{}' for an option of its own", name),
        "remove it, or give it another name");
  }
  if (!sink.primary_key.empty() && table.deletes == DeleteMode::kPosition) {
    diagnostics.AddWarning(
        "flink-differs", sink.location,
        "Flink upserts with equality deletes, not the position deletes that weir writes",
        "check that the table's readers apply them, and set parameters.weir.iceberg.deletes to "
        "equality");
  }
}

void WarnOfCreation(const SinkSpec& sink, Diagnostics& diagnostics) {
  if (const std::optional<Written> beyond = FindBeyondDdl(sink)) {
    diagnostics.AddWarning(
        "flink-differs", beyond->location,
        fmt::format("Flink cannot create {}, so the table must exist before this job starts",
                    beyond->text),
        "`weir apply` and `weir run --engine flink` create it");
    return;
  }
  const auto is_described = [](const Field& field) { return !field.description.empty(); };
  for (const Field& column : sink.fields) {
    const Field* field = FindDeep(column.type.children, is_described);
    if (field == nullptr) continue;
    diagnostics.AddWarning(
        "flink-differs", field->location,
        fmt::format("a table that this job creates lacks the descriptions within '{}'",
                    column.name),
        "`weir apply` and `weir run --engine flink` create it with them");
  }
}

std::optional<std::string> CreateTable(const SinkSpec& sink) {
  if (FindBeyondDdl(sink)) return std::nullopt;
  std::vector<std::string> lines;
  for (const Field& field : sink.fields) {
    lines.push_back(fmt::format("{} {}", QuoteName(field.name), ColumnType(field)));
    if (!field.description.empty()) lines.back() += " COMMENT " + QuoteText(field.description);
  }
  if (!sink.primary_key.empty()) {
    lines.push_back(fmt::format("PRIMARY KEY {} NOT ENFORCED", QuoteNames(sink.primary_key)));
  }
  std::vector<std::string> partitions;
  for (const PartitionTerm& term : TermsOf(sink)) partitions.push_back(term.column);
  return fmt::format("CREATE TABLE IF NOT EXISTS {} (\n  {}\n){} WITH {}", TableName(TableOf(sink)),
                     fmt::join(lines, ",\n  "),
                     partitions.empty() ? "" : " PARTITIONED BY " + QuoteNames(partitions),
                     QuoteOptions(NewTableOptions(TableOf(sink))));
}

Properties SinkOptions(const Pipeline& pipeline) {
  const bool upserts = !pipeline.sink.primary_key.empty();
  Properties options = {{"uid-suffix", FlinkSinkUid(pipeline.id)},
                        {"upsert-enabled", upserts ? "true" : "false"}};
  // With a key, this mode sends each key's changes to one writer, which keeps their order.
  if (upserts) options["distribution-mode"] = "none";
  return options;
}

}  // namespace weir::flink
