#include "weir/dialect/iceberg_address.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <system_error>
#include <utility>

#include "weir/base/text.h"
#include "weir/base/uri.h"
#include "weir/dialect/addresses.h"
#include "weir/document/placeholders.h"
#include "weir/document/regex.h"

namespace weir {
namespace {

constexpr std::array<std::string_view, 5> kRestCatalogs = {"rest", "lakekeeper", "polaris", "unity",
                                                           "nessie"};

std::string RequireOfTable(SettingsReader& reader, const Node& address, std::string_view key) {
  return reader.Require(address, key, reader.opens_target(),
                        fmt::format("add it; {}", kWarehouseHint));
}

std::string ReadHadoopWarehouse(SettingsReader& reader, const Node& address) {
  std::string text = RequireOfTable(reader, address, "warehouse");
  if (const auto path = LocalPath(text))
    return SettingsReader::Resolve(address["warehouse"], *path);
  reader.Refuse(address["warehouse"], "a Hadoop catalog at " + Quoted(text),
                "a commit there would not be atomic; use a REST catalog");
  return text;
}

/// Absolute, since it goes into the table's metadata.
std::string ReadTableLocation(SettingsReader& reader, const Node& node) {
  std::string location = reader.Text(node, reader.opens_target());
  if (location.empty() || !SchemeOf(location).empty()) return location;
  std::error_code ignored;
  return std::filesystem::absolute(SettingsReader::Resolve(node, location), ignored).string();
}

/// From `bucket` and `path`, or below `warehouse`; empty if `address` has neither.
std::string ReadGlueLocation(SettingsReader& reader, const Node& address,
                             const IcebergSinkSpec& table) {
  const auto text = [&](std::string_view key) {
    const std::string value = reader.Text(address[key], reader.opens_target());
    return value.substr(0, value.find_last_not_of('/') + 1);
  };
  const std::string below = fmt::format("{}/{}", table.database, table.table);
  std::string path = text("path");
  if (IsOnS3(path)) return path;
  if (address["bucket"].exists()) {
    path.erase(0, path.find_first_not_of('/'));
    return fmt::format("s3://{}/{}", text("bucket"), path.empty() ? below : path);
  }
  const std::string warehouse = text("warehouse");
  return IsOnS3(warehouse) ? fmt::format("{}/{}", warehouse, below) : "";
}

/// Glue serves Iceberg's REST protocol to requests with AWS's signature.
void ReadGlue(SettingsReader& reader, const Node& address, IcebergSinkSpec& table) {
  static const Regex region_name(R"(\A[a-z]+(?:-[a-z0-9]+)+\z)");
  const bool needed = reader.opens_target();
  const std::string region = RequireOfTable(reader, address, "region");
  // It becomes a part of the host's name.
  if (!region.empty() && !HasPlaceholder(region) && !region_name.Matches(region)) {
    reader.AddError(address["region"], "bad-setting", Quoted(region) + " is not an AWS region",
                    "write it as eu-west-1");
  }
  if (table.database.contains('.') && !HasPlaceholder(table.database)) {
    reader.AddError(address["database"], "bad-setting",
                    Quoted(table.database) + " has levels, which Glue's databases do not",
                    "use a name without a dot");
  }
  table.uri = reader.Text(address["uri"], needed);
  if (table.uri.empty()) {
    table.uri = fmt::format("https://glue.{}.amazonaws.com{}/iceberg", region,
                            region.starts_with("cn-") ? ".cn" : "");
  }
  table.warehouse = reader.Text(address["account"], needed);
  if (table.location.empty()) table.location = ReadGlueLocation(reader, address, table);
  table.needs_location = true;
  table.catalog_properties.insert({{"rest.sigv4-enabled", "true"},
                                   {"rest.signing-name", "glue"},
                                   {"rest.signing-region", region},
                                   {"client.region", region}});
}

}  // namespace

std::optional<CatalogType> ReadCatalogType(SettingsReader& reader, const Node& address) {
  const Node& catalog = address["catalog"];
  if (!reader.IsIntact(address, {"catalog"})) return std::nullopt;
  if (!catalog.exists()) return CatalogType::kRest;
  const auto name = reader.Value(catalog, reader.opens_target()).transform(Lowercase);
  if (!name) return std::nullopt;
  if (*name == "hadoop") return CatalogType::kHadoop;
  if (*name == "glue") return CatalogType::kGlue;
  if (std::ranges::contains(kRestCatalogs, *name)) return CatalogType::kRest;
  reader.Refuse(
      catalog, "the catalog " + Quoted(*name),
      fmt::format("set {}.catalog to rest, glue or hadoop; {}", address.key, kWarehouseHint));
  return std::nullopt;
}

IcebergSinkSpec ReadIcebergTable(SettingsReader& reader, std::optional<CatalogType> catalog,
                                 const Node& address, const Node& settings) {
  const bool needed = reader.opens_target();
  IcebergSinkSpec table{
      .catalog = catalog == CatalogType::kHadoop ? CatalogKind::kHadoop : CatalogKind::kRest,
      .database = RequireOfTable(reader, address, "database"),
      .table = RequireOfTable(reader, address, "table"),
      .location = ReadTableLocation(reader, settings["location"]),
      .table_properties = reader.ReadProperties(settings["table_properties"], needed),
      .catalog_properties = reader.ReadProperties(settings["catalog_properties"], needed)};
  if (catalog == CatalogType::kRest) {
    table.uri = RequireOfTable(reader, address, "uri");
    table.warehouse = reader.Text(address["warehouse"], needed);
  } else if (catalog == CatalogType::kHadoop) {
    table.warehouse = ReadHadoopWarehouse(reader, address);
  } else if (catalog == CatalogType::kGlue) {
    ReadGlue(reader, address, table);
  }
  return table;
}

IcebergSinkSpec ReadStandInTable(SettingsReader& reader, const Node& address, const Node& settings,
                                 const std::string& default_name) {
  const bool needed = reader.needs().target;
  const auto name_or = [&](std::string_view key, const std::string& otherwise) {
    const std::string name = reader.Text(address[key], needed);
    return name.empty() ? otherwise : name;
  };
  // Read and dropped, so that their faults show whatever the flags.
  reader.ReadProperties(settings["catalog_properties"], false);
  reader.Value(settings["location"], false);
  return {.catalog = CatalogKind::kHadoop,
          .warehouse = reader.overrides().warehouse.value_or(""),
          .database = name_or("database", "default"),
          .table = name_or("table", default_name),
          .table_properties = reader.ReadProperties(settings["table_properties"], needed)};
}

void ReplaceWithStandIn(IcebergSinkSpec table, SinkSpec& sink) {
  sink.connector = std::move(table);
  sink.format = ParquetFormat();
  sink.envelope = Envelope::kNone;
  sink.registry.reset();
  sink.stand_in = true;
}

}  // namespace weir
