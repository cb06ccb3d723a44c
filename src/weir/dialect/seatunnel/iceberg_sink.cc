#include "weir/dialect/seatunnel/iceberg_sink.h"

#include <fmt/format.h>

#include <utility>

#include "weir/dialect/addresses.h"
#include "weir/dialect/iceberg_address.h"
#include "weir/dialect/iceberg_settings.h"

namespace weir::seatunnel {
namespace {

constexpr std::string_view kCatalogKey = "iceberg.catalog.config";

std::optional<CatalogType> ReadKind(SettingsReader& reader, const Node& config) {
  const Node& node = config["type"].exists() ? config["type"] : config["catalog-impl"];
  const std::string name = Lowercase(node.text);
  if (name == "hadoop" || name == "org.apache.iceberg.hadoop.hadoopcatalog") {
    return CatalogType::kHadoop;
  }
  if (name == "rest" || name == "org.apache.iceberg.rest.restcatalog") return CatalogType::kRest;
  const std::string hint = fmt::format("set type to hadoop or rest; {}", kWarehouseHint);
  if (node.exists()) {
    reader.AddFault(reader.opens_target() || reader.is_offline(), node, "not-supported",
                    fmt::format("the catalog {} is not supported", Quoted(node.text)), hint);
  } else {
    reader.Require(config, "type", true, hint);
  }
  return std::nullopt;
}

Node TextMember(std::string key, std::string text) {
  return {.kind = NodeKind::kString, .text = std::move(text), .key = std::move(key)};
}

IcebergSinkSpec ReadAddress(Options& options, const TableId& upstream) {
  SettingsReader& reader = options.reader();
  const std::string usual = upstream.database.empty() ? "default" : upstream.database;
  IcebergSinkSpec table{.database = options.Text("namespace").value_or(usual),
                        .table = options.Text("table").value_or(upstream.table)};
  if (table.database.empty()) options.RejectValue("namespace", "name it, or remove the option");
  if (table.table.empty()) options.RejectValue("table", "name it, or remove the option");
  Properties properties = options.Map(kCatalogKey);
  if (reader.overrides().warehouse || table.database.empty() || table.table.empty()) return table;
  if (!options[kCatalogKey].is_object()) {
    options.Require(kCatalogKey, true, std::string(kWarehouseHint));
    return table;
  }

  Node address = Flattened(options[kCatalogKey]);
  address.children.insert(address.children.begin(), {TextMember("database", table.database),
                                                     TextMember("table", table.table)});
  const std::optional<CatalogType> kind = ReadKind(reader, address);
  if (kind == CatalogType::kHadoop) reader.WarnNoEffect(address["uri"], "on a Hadoop catalog");
  table = ReadIcebergTable(reader, kind, address, Node());
  for (const std::string key : {"io-impl", "cache-enabled", "clients"}) {
    reader.WarnNoEffect(address[key], "outside Iceberg's Java library");
    properties.erase(key);
  }
  for (const std::string key : {"type", "catalog-impl", "uri", "warehouse"}) properties.erase(key);
  table.catalog_properties = std::move(properties);
  return table;
}

void RefuseValue(Options& options, std::string_view key, std::string hint) {
  const Node& node = options[key];
  options.reader().Refuse(
      node, node.is_list() ? Quoted(key) : fmt::format("{} = {}", key, Quoted(node.text)),
      std::move(hint));
}

/// Returns whether a missing table is created.
bool ReadSaveModes(Options& options) {
  enum class Mode : std::uint8_t { kCreates, kKeeps, kRefused };
  using enum Mode;
  const auto schema_mode =
      options.Choice<Mode>("schema_save_mode", {{"CREATE_SCHEMA_WHEN_NOT_EXIST", kCreates},
                                                {"ERROR_WHEN_SCHEMA_NOT_EXIST", kKeeps},
                                                {"IGNORE", kKeeps},
                                                {"RECREATE_SCHEMA", kRefused}});
  if (schema_mode == kRefused) {
    RefuseValue(options, "schema_save_mode",
                "weir drops no table; use CREATE_SCHEMA_WHEN_NOT_EXIST");
  }
  const auto data_mode =
      options.Choice<Mode>("data_save_mode", {{"APPEND_DATA", kKeeps},
                                              {"DROP_DATA", kRefused},
                                              {"CUSTOM_PROCESSING", kRefused},
                                              {"ERROR_WHEN_DATA_EXISTS", kRefused}});
  if (data_mode == kRefused) {
    RefuseValue(options, "data_save_mode", "weir keeps the rows that are there; use APPEND_DATA");
  }
  return schema_mode.value_or(kCreates) == kCreates;
}

std::optional<std::vector<PartitionTerm>> ReadPartitions(Options& options) {
  constexpr std::string_view kKey = "iceberg.table.partition-keys";
  std::vector<PartitionTerm> terms;
  std::optional<Written> term;
  for (const Written& part : options.List(kKey)) {
    // A comma also parts the arguments of `bucket(16, id)`.
    term = term ? Written{term->text + "," + part.text, term->location} : part;
    if (term->text.contains('(') && !term->text.contains(')')) continue;
    const auto read = ReadPartitionTerm(options.reader(), options[kKey], *term);
    if (read) terms.push_back(*read);
    term.reset();
  }
  if (term) ReadPartitionTerm(options.reader(), options[kKey], *term);
  return terms.empty() ? std::nullopt : std::optional(terms);
}

/// Empty leaves the key to the source.
std::vector<std::string> ReadKey(Options& options, const SourceTable& upstream) {
  constexpr std::string_view kKeys = "iceberg.table.primary-keys";
  constexpr std::string_view kUpserts = "iceberg.table.upsert-mode-enabled";
  std::vector<std::string> key;
  for (const Written& name : options.List(kKeys)) key.push_back(name.text);
  const bool upserts = options.Flag(kUpserts).value_or(false);
  if (upserts && key.empty()) key = upstream.primary_key;
  const SourceSpec& source = upstream.source;
  if (upserts && key.empty() && source.primary_key.empty() && !source.fields.empty()) {
    options.reader().AddError(options[kUpserts], "bad-key", "upserts need a primary key",
                              fmt::format("name its columns in {}", kKeys));
  } else if (!upserts && !key.empty() && !source.is_changelog() && !source.fields.empty()) {
    options.reader().AddWarning(
        options[kKeys], "always-upserts",
        "a row replaces the one with its key, where SeaTunnel would keep both",
        fmt::format("set {} = true to say so, or remove the key to keep every row", kUpserts));
  }
  return key;
}

}  // namespace

std::optional<SinkTable> ReadIcebergSink(Options& options, const SinkContext& context) {
  IcebergSinkSpec table = ReadAddress(options, context.upstream.id);
  table.creates_table = ReadSaveModes(options);
  table.table_properties = options.Map("iceberg.table.write-props");
  table.table_properties.merge(options.Map("iceberg.table.auto-create-props"));
  table.partitions = ReadPartitions(options);
  table.evolves = options.Flag("iceberg.table.schema-evolution-enabled").value_or(false);
  if (options.Text("iceberg.table.commit-branch").value_or("main") != "main") {
    RefuseValue(options, "iceberg.table.commit-branch", "weir commits to main; remove it");
  }
  // It labels the catalog within a job, and is stored nowhere.
  options.Text("catalog_name");
  if (!options.Flag("case_sensitive").value_or(true)) {
    options.WarnNoEffect({"case_sensitive"}, "in weir, where names match only in the same case");
  }
  options.WarnNoEffect({"multi_table_sink_replica"}, "on Iceberg, where each thread has a writer");
  options.Refuse({"hadoop.config", "iceberg.hadoop-conf-path", "kerberos_principal",
                  "kerberos_keytab_path", "krb5_path"},
                 "weir does not use Hadoop; S3's settings go in iceberg.catalog.config");
  options.Refuse({"custom_sql"}, "weir runs no SQL on a table; remove it");
  SinkTable result;
  result.sink.primary_key = ReadKey(options, context.upstream);
  result.sink.connector = std::move(table);
  return result;
}

}  // namespace weir::seatunnel
