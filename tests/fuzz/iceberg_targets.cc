// The files of an Iceberg table, as any engine may have written them.

#include <nlohmann/json.hpp>
#include <string>
#include <tuple>
#include <vector>

#include "memory_store.h"
#include "samples.h"
#include "support.h"
#include "targets.h"
#include "weir/base/datetime.h"
#include "weir/connector/iceberg/flink_history.h"
#include "weir/connector/iceberg/recovery.h"
#include "weir/connector/iceberg/stored_record.h"
#include "weir/format/avro/container.h"
#include "weir/format/parquet/reader.h"
#include "weir/iceberg/evolution.h"
#include "weir/iceberg/hadoop_metadata.h"
#include "weir/iceberg/json.h"
#include "weir/iceberg/manifest_entries.h"
#include "weir/iceberg/manifest_merging.h"
#include "weir/iceberg/name_mapping.h"
#include "weir/iceberg/partition_path.h"
#include "weir/iceberg/spec_evolution.h"
#include "weir/iceberg/upkeep/expiry.h"
#include "weir/iceberg/upkeep/policy.h"

namespace weir::fuzz {
namespace {

using iceberg::ManifestFile;
using iceberg::TableMetadata;

Result<TableMetadata> ReadMetadata(std::string_view text) {
  return iceberg::ReadTableMetadata(
      nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false), "the table");
}

void UseLayout(const TableMetadata& table) {
  Schema without_ids = table.schema;
  ClearIds(without_ids);
  std::ignore = iceberg::WithStoredNames(table, table.schema, without_ids);
  std::ignore = iceberg::DescribeSpec(table.spec(), table.schema);
  std::ignore = iceberg::ManifestEncoder::Make(table, table.spec_id, /*of_deletes=*/false);
  const Schema written = {{.name = "id", .type = Type::Of(TypeKind::kInt64)}, {.name = "added"}};
  const iceberg::Evolution evolution = iceberg::PlanEvolution(
      {.fields = written, .partitions = std::vector<PartitionTerm>{{.column = "id"}}}, table);
  if (!evolution.refusals.empty()) return;
  std::ignore = iceberg::ReadJson("the table", [&] {
    return iceberg::WriteJson(iceberg::NextMetadata({.metadata = table}, evolution.update));
  });
}

void UseHistory(const iceberg::Table& table) {
  const TableMetadata& metadata = table.metadata;
  for (const std::string& pipeline : StoredPipelines(metadata)) {
    const Result<Standing> standing = FindStanding(table, pipeline, "the table");
    if (standing) std::ignore = ReadFlinkHistory(metadata, pipeline, *standing);
  }
  std::ignore = iceberg::ReadManifestOptions(metadata.properties);
  const auto policy = iceberg::ReadUpkeepPolicy({}, metadata, std::nullopt);
  if (policy) std::ignore = iceberg::PlanExpiry(metadata, policy->retention, NowMillis());
}

std::string ContainerOf(std::string_view schema, std::string_view datum) {
  const avro::Header header = avro::NewHeader(std::string(schema), AvroFormat::Codec::kNull);
  std::string bytes;
  avro::AppendHeader(header, bytes);
  Require(avro::AppendBlock(header, {1, std::string(datum)}, bytes).has_value(), "it is written");
  return bytes;
}

void RewriteManifestList(std::string_view bytes) {
  const iceberg::Snapshot snapshot;
  const auto manifests = iceberg::ReadManifestList(*StoreOf(bytes), snapshot);
  if (!manifests) return;
  const std::string written = Checked(iceberg::EncodeManifestList(snapshot, *manifests));
  const auto again = Checked(iceberg::ReadManifestList(*StoreOf(written), snapshot));
  const auto parts = [](const ManifestFile& manifest) {
    return std::tuple(manifest.uri, manifest.bytes, manifest.sequence, manifest.live_files());
  };
  Require(std::ranges::equal(again, *manifests, {}, parts, parts), "a list keeps its manifests");
}

void RewriteManifest(std::string_view bytes) {
  static const TableMetadata table = Checked(ReadMetadata(kSampleMetadata));
  const ManifestFile listed{.spec_id = table.spec_id};
  const auto files = iceberg::DecodeLiveFiles(table, {listed, bytes});
  if (!files || files->empty()) return;
  std::ignore = iceberg::PartitionFolders(table.spec(), files->front().partition.values);

  const bool of_deletes = files->front().content != iceberg::FileContent::kData;
  auto encoder = Checked(iceberg::ManifestEncoder::Make(table, table.spec_id, of_deletes));
  const auto add = [&](const auto& history, const auto& file) {
    return encoder.Add(history, file);
  };
  if (!iceberg::ForEachLiveEntry(table, {listed, bytes}, add)) return;
  const auto written = Checked(encoder.Finish(1));
  const auto again = Checked(iceberg::DecodeLiveFiles(table, {written.listed, written.bytes}));
  const auto parts = [](const iceberg::LiveFile& file) {
    return std::tie(file.uri, file.content, file.partition, file.records, file.equality_ids);
  };
  Require(std::ranges::equal(again, *files, {}, parts, parts), "a manifest keeps its files");
}

}  // namespace

/// With the schemas, specs, name mapping, properties and position records that it holds.
void FuzzTableMetadata(Input input) {
  const Result<TableMetadata> metadata = ReadMetadata(input.bytes);
  if (!metadata) return;
  UseLayout(*metadata);
  UseHistory({.metadata = *metadata, .store = StoreOf("")});
}

/// The parts are the Avro schema of a manifest list or a manifest, and one entry. A commit writes
/// those of others again, which must not change them.
void FuzzManifest(Input input) {
  const std::string_view schema = TakePart(input.bytes);
  const std::string bytes = ContainerOf(schema, input.bytes);
  if (input.choice % 2 == 0) {
    RewriteManifestList(bytes);
  } else {
    RewriteManifest(bytes);
  }
}

}  // namespace weir::fuzz
