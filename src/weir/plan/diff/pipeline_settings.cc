#include "weir/plan/diff/pipeline_settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>
#include <optional>
#include <utility>
#include <variant>

#include "weir/base/units.h"
#include "weir/plan/diff/setting_list.h"
#include "weir/plan/source_columns.h"

// A struct is taken apart by a structured binding, so that one with a new member does not compile
// until the member has its ruling.

namespace weir::diff {
namespace {

constexpr Ruling kOtherRecords = Breaking("the rows come from other records than those so far");
constexpr Ruling kOtherEncoding =
    Breaking("records that were written for the old setting are rejected, or read differently");
constexpr Ruling kOtherCluster =
    Compatible("the same cluster goes on; with another, the run stops until a `weir reset`");
constexpr Ruling kFirstRunOnly = Compatible("it applies only while no positions are stored");
constexpr Ruling kOtherTarget =
    NewTable("it is another target, with no rows and no positions; readers of the old get no more");
constexpr Ruling kMaybeOtherTarget =
    Breaking("readers need the new address; if it is another server, the target starts empty");
constexpr Ruling kMixedEncodings = NewTable("the target would hold two encodings of its rows");
constexpr Ruling kOtherSchema = Breaking("readers get the rows in another schema");

std::string EnvelopeName(Envelope envelope) {
  return envelope == Envelope::kDebezium ? "debezium" : "none";
}

std::string Duration(std::optional<std::chrono::milliseconds> duration) {
  return duration.transform(FormatDuration).value_or("");
}

/// A client's properties, in which a key store is a local path.
Properties WithWrittenPaths(Properties properties, const PathSpelling& as_written) {
  for (auto& [name, value] : properties) {
    if (name.ends_with(".location")) value = as_written(value);
  }
  return properties;
}

std::optional<RegistrySpec> WithWrittenPaths(std::optional<RegistrySpec> registry,
                                             const PathSpelling& as_written) {
  if (registry) registry->ca_file = as_written(registry->ca_file);
  return registry;
}

struct SourceConnector {
  /// Returns the list for what only a source of this kind has.
  [[nodiscard]] SettingList Kind(std::string name) const {
    source.Add("kind", std::move(name), kOtherRecords);
    return source.PartOf("kind");
  }

  void operator()(const KafkaSourceSpec& kafka) const {
    const auto& [servers, topic, group_id, properties, commits, new_group_starts_at_end] = kafka;
    constexpr Ruling kGroupOnly =
        Compatible("the positions are in the target; a group serves lag monitors and a first run");
    const SettingList list = Kind("kafka");
    list.AddServers(servers, kOtherCluster);
    list.Add("topic", topic, kOtherRecords);
    list.Add("group_id", group_id, kGroupOnly);
    list.AddFlag("commits_to_group", commits, kGroupOnly);
    list.AddFlag("new_group_starts_at_end", new_group_starts_at_end, kFirstRunOnly);
    list.AddAll("properties", WithWrittenPaths(properties, as_written), kClientOnly);
  }
  void operator()(const FileSourceSpec& file) const {
    const auto& [path, properties, name_pattern] = file;
    const SettingList list = Kind("file");
    list.Add("path", as_written(path), kOtherRecords);
    list.Add("file_filter_pattern", name_pattern, kOtherRecords);
    list.AddAll("properties", properties, kClientOnly);
  }
  void operator()(const FlussSourceSpec& fluss) const {
    const auto& [client, database, table, poll_timeout, may_narrow] = fluss;
    const SettingList list = Kind("fluss");
    list.AddServers(client.bootstrap_servers, kOtherCluster);
    list.Add("database", database, kOtherRecords);
    list.Add("table", table, kOtherRecords);
    list.Add("poll_timeout", Duration(poll_timeout), kPaceOnly);
    list.AddFlussClient(client);
  }
  void operator()(const FakeSourceSpec& fake) const {
    const auto& [rows, row_count, copies, splits, split_pause, string_length, bytes_length,
                 array_size, map_size, values, constants] = fake;
    std::string recipe = fmt::format(
        "{} {}",
        std::tuple(row_count, copies, splits, string_length, bytes_length, array_size, map_size),
        constants);
    for (const auto& row : rows)
      recipe += fmt::format("{}{}", fmt::underlying(row.change), row.json);
    for (const auto& [type, range] : values) {
      recipe += fmt::format("{}", std::tie(type, range.choices, range.min, range.max));
    }
    const SettingList list = Kind("fake");
    list.AddHash("rows", recipe, Compatible("other rows are made up, with the same columns"));
    list.Add("split_pause", Duration(split_pause), kPaceOnly);
  }

  SettingList source;
  const PathSpelling& as_written;
};

void AddSource(const SourceSpec& source, const PathSpelling& as_written, Settings& settings) {
  const auto& [connector, start, topic, format, envelope, yields_changes, registry, fields,
               primary_key, key, tombstone_key, metadata, location] = source;
  const SettingList list = SettingList(settings, location).In("source");
  std::visit(SourceConnector{list, as_written}, connector);
  list.Add("start", ToString(start), kFirstRunOnly);
  constexpr Ruling kReadDifferently =
      Breaking("records are read by another schema, which may reject them or move their values");
  list.AddFormat(format, kOtherEncoding, kReadDifferently);
  list.Add("envelope", EnvelopeName(envelope), kOtherEncoding);
  list.AddFlag("changelog", yields_changes,
               Breaking("it decides whether a record may update or delete a row"));
  list.AddRegistry(WithWrittenPaths(registry, as_written),
                   Compatible("the registry must know the records' schema ids"));
  list.Add("primary_key", fmt::to_string(fmt::join(primary_key, ", ")),
           source.is_changelog() ? Breaking("updates and deletes name their rows by another key")
                                 : Compatible("it matters only as the default of the target's"));
  constexpr Ruling kOnlyOffered = Compatible("it matters only to the columns that read it");
  if (key) {
    list.In("key")
        .IfOneSided(kOnlyOffered)
        .AddFormat(key->format, kOtherEncoding, kReadDifferently);
    list.In("key").Add("prefix", key->prefix, kOnlyOffered);
  }
  for (const MetadataColumn& column : metadata) {
    SettingList(settings, column.location)
        .Add("source.metadata." + column.name, std::string(MetadataName(column.kind)),
             kOnlyOffered);
  }
}

void AddUpkeep(const UpkeepSpec& upkeep, const SettingList& list) {
  const auto& [enabled, compacts, target_file_bytes, max_snapshot_age, min_snapshots] = upkeep;
  constexpr Ruling kSameRows = Compatible("upkeep changes a table's files, and none of its rows");
  constexpr Ruling kHistory = Compatible("the rows stay; it decides how far back readers can look");
  if (enabled) list.AddFlag("enabled", *enabled, kHistory);
  list.AddFlag("compaction", compacts.value_or(true), kSameRows);
  list.Add("target_file_size", target_file_bytes.transform(FormatSize).value_or(""), kSameRows);
  list.Add("max_snapshot_age", Duration(max_snapshot_age), kHistory);
  list.AddNumber("min_snapshots", min_snapshots, kHistory);
}

struct TargetConnector {
  /// Returns the list for what only a target of this kind has.
  [[nodiscard]] SettingList Kind(std::string name) const {
    target.Add("kind", std::move(name), kOtherTarget);
    return target.PartOf("kind");
  }

  /// The partitions are judged beside the columns, and `needs_location` follows from the catalog.
  void operator()(const IcebergSinkSpec& iceberg) const {
    const auto& [catalog, uri, warehouse, database, table, location, needs_location,
                 table_properties, catalog_properties, creates_table, evolves, partitions, deletes,
                 upkeep] = iceberg;
    constexpr Ruling kNewTablesOnly =
        Compatible("it applies only where the table is not there yet");
    const bool is_local = catalog == CatalogKind::kHadoop;
    const SettingList list = Kind(is_local ? "iceberg, in a local catalog" : "iceberg");
    list.Add("uri", uri, kMaybeOtherTarget);
    list.Add("warehouse", is_local ? as_written(warehouse) : warehouse, kOtherTarget);
    list.Add("database", database, kOtherTarget);
    list.Add("table", table, kOtherTarget);
    list.Add("location", as_written(location), kNewTablesOnly);
    list.AddFlag("creates_table", creates_table, kNewTablesOnly);
    list.AddAll("table_properties", table_properties,
                Compatible("a run sets the properties that the file lists, and removes none"));
    list.AddAll("catalog_properties", catalog_properties, kClientOnly);
    list.AddFlag("evolve", evolves, Compatible("it says whether a run may alter the table"));
    const bool by_equality = deletes == DeleteMode::kEquality;
    list.Add("deletes", by_equality ? "equality" : "position",
             by_equality && !sink.primary_key.empty()
                 ? Breaking("readers must apply equality deletes, which not every engine can")
                 : Compatible("no reader gets a kind of delete that is new to it"));
    AddUpkeep(upkeep, list.In("upkeep"));
  }
  void operator()(const FileSinkSpec& file) const {
    const auto& [path, properties, max_file_rows] = file;
    const SettingList list = Kind("file");
    list.Add("path", as_written(path), kOtherTarget);
    list.AddNumber("max_file_rows", max_file_rows, kPaceOnly);
    list.AddAll("properties", properties, kClientOnly);
    list.AddFormat(sink.format, kMixedEncodings, kOtherSchema);
  }
  void operator()(const KafkaSinkSpec& kafka) const {
    auto [servers, topic, properties, key, partition, transaction_prefix] = kafka;
    constexpr Ruling kScattered =
        Breaking("a key's new records go to another partition than its old, and so lose order");
    const SettingList list = Kind("kafka");
    list.AddServers(servers, kMaybeOtherTarget);
    list.Add("topic", topic, kOtherTarget);
    list.AddNumber("partition", partition, kScattered);
    list.Add("transaction_prefix", transaction_prefix,
             Compatible("stop the old run first: the new one does not fence it"));
    const auto partitioner = properties.extract("partitioner");
    list.Add("properties.partitioner", partitioner ? partitioner.mapped() : "murmur2_random",
             key ? kScattered : kPaceOnly);
    list.AddAll("properties", WithWrittenPaths(properties, as_written), kClientOnly);
    list.AddFormat(sink.format, kMixedEncodings, kOtherSchema);
    if (key) list.In("key").AddFormat(key->format, kOtherKeyBytes, kOtherKeyBytes);
  }
  void operator()(const ConsoleSinkSpec& console) const {
    const auto& [row_log] = console;
    const SettingList list = Kind(row_log ? "console, as SeaTunnel's log" : "console");
    if (!row_log) {
      list.AddFormat(sink.format, kMixedEncodings, kOtherSchema);
      return;
    }
    const auto& [table_id, prints, pause_per_row] = *row_log;
    constexpr Ruling kOtherLines = Breaking("other lines are printed");
    list.Add("table", table_id, kOtherLines);
    list.AddFlag("log.print.data", prints, kOtherLines);
    list.Add("log.print.delay.ms", Duration(pause_per_row), kPaceOnly);
  }
  void operator()(const FlussSinkSpec& fluss) const {
    const auto& [client, database, table, replicas] = fluss;
    const SettingList list = Kind("fluss");
    list.AddServers(client.bootstrap_servers, kMaybeOtherTarget);
    list.Add("database", database, kOtherTarget);
    list.Add("table", table, kOtherTarget);
    list.AddNumber("replicas", replicas, kPaceOnly);
    list.AddFlussClient(client);
  }

  SettingList target;
  const SinkSpec& sink;
  const PathSpelling& as_written;
};

void AddTarget(const SinkSpec& sink, const PathSpelling& as_written, Settings& settings) {
  const auto& [connector, name, format, envelope, registry, fields, inferred, primary_key, stand_in,
               location] = sink;
  const SettingList list = SettingList(settings, location).In("target");
  std::visit(TargetConnector{list, sink, as_written}, connector);
  list.Add("envelope", EnvelopeName(envelope), kMixedEncodings);
  list.AddRegistry(
      WithWrittenPaths(registry, as_written),
      Breaking("readers need the new address, and the old records' ids must be there"));
}

void AddRun(const RunSettings& run, const SettingList& list) {
  const auto& [bad_data, commit_interval, threads, memory_limit, state_folder, until_end,
               commit_timeout, retries, retry_pause, records_per_second, bytes_per_second] = run;
  constexpr Ruling kOutagesOnly = Compatible("it concerns only what an outage does to a run");
  const bool drops = bad_data == BadData::kDrop;
  list.Add("bad_data", drops ? "drop" : "fail",
           Compatible(drops ? "a bad record is now left out of the target, and the run goes on"
                            : "a bad record now stops the run"));
  list.Add("commit_interval", Duration(commit_interval), kPaceOnly);
  list.AddNumber("threads", threads, kPaceOnly);
  list.Add("memory_limit", memory_limit.transform(FormatSize).value_or(""), kPaceOnly);
  // Only a SeaTunnel job has the rest. The state folder follows from its mode and the id.
  list.Add("job.mode", until_end ? "bounded" : "streaming",
           until_end ? Breaking("a run ends at the end of its input, and new rows stop coming")
                     : Compatible("a run goes on for as long as its source has records"));
  list.Add("checkpoint.timeout", Duration(commit_timeout), kOutagesOnly);
  list.AddNumber("job.retry.times", retries, kOutagesOnly);
  list.Add("job.retry.interval", Duration(retry_pause), kOutagesOnly);
  list.AddNumber("read_limit.rows_per_second", records_per_second, kPaceOnly);
  list.AddNumber("read_limit.bytes_per_second", bytes_per_second, kPaceOnly);
}

}  // namespace

Settings SettingsOf(const Pipeline& pipeline, const PathSpelling& as_written) {
  const auto& [id, build, source, mapping, sink, run, dead_letter, query, flink] = pipeline;
  Settings settings;
  AddSource(source, as_written, settings);
  AddTarget(sink, as_written, settings);
  const SettingList list(settings, source.location);
  AddRun(run, list);
  if (dead_letter) {
    list.Add("dead_letter", PlaceOf(*dead_letter, as_written),
             Compatible("it concerns only bad records; letters so far stay where they are"));
  }
  return settings;
}

std::string PlaceOf(const SinkSpec& sink, const PathSpelling& as_written) {
  if (const auto* table = std::get_if<IcebergSinkSpec>(&sink.connector)) {
    return fmt::format("iceberg:{}.{}", table->database, table->table);
  }
  if (const auto* table = std::get_if<FlussSinkSpec>(&sink.connector)) {
    return fmt::format("fluss:{}.{}", table->database, table->table);
  }
  if (const auto* kafka = std::get_if<KafkaSinkSpec>(&sink.connector)) {
    return "kafka:" + kafka->topic;
  }
  const auto* file = std::get_if<FileSinkSpec>(&sink.connector);
  return file == nullptr ? "console" : as_written(file->path);
}

}  // namespace weir::diff
