#include "weir/export/flink/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <variant>

#include "weir/base/text.h"
#include "weir/base/uri.h"
#include "weir/export/flink/quote.h"
#include "weir/model/flink.h"

namespace weir::flink {
namespace {

constexpr std::string_view kCatalog = "`lake`";
/// Iceberg's REST client reads a value that begins so from its environment.
constexpr std::string_view kReference = "env:";

bool IsOffS3(const std::string& place) {
  return place.starts_with('/') || SchemeOf(place) == "file";
}

}  // namespace

void CheckTableName(const SinkSpec& sink, Diagnostics& diagnostics) {
  const auto& table = std::get<IcebergSinkSpec>(sink.connector);
  const auto refuse = [&](std::string_view what, const std::string& name, const char* hint) {
    diagnostics.AddError("not-supported", sink.location,
                         fmt::format("Flink cannot name the {} '{}'", what, Printable(name, 80)),
                         hint);
  };
  constexpr const char* kRule = "use at most 256 characters, with no line break or other control";
  if (!table.database.empty() && !std::ranges::all_of(Split(table.database, '.'), CanQuoteName)) {
    refuse("database", table.database, kRule);
  }
  if (table.table.find_first_of("$.") != std::string::npos) {
    refuse("table", table.table,
           "use a name without '$' and '.', which there mark a metadata table and a database");
  } else if (!table.table.empty() && !CanQuoteName(table.table)) {
    refuse("table", table.table, kRule);
  }
  for (const std::string& name : {table.database, table.table}) {
    if (!name.contains(' ')) continue;
    diagnostics.AddWarning(
        "flink-differs", sink.location,
        fmt::format("Flink sends the space in '{}' as a '+', which not every catalog reads back",
                    Printable(name, 80)),
        "if the job does not find its table, use a name without spaces");
  }
}

std::string CreateCatalog(const Pipeline& pipeline) {
  const auto& table = std::get<IcebergSinkSpec>(pipeline.sink.connector);
  Properties options = table.catalog_properties;
  options["uri"] = table.uri;
  if (!table.warehouse.empty()) options["warehouse"] = table.warehouse;
  for (const auto& [name, variable] : pipeline.flink->catalog_secrets) {
    options[name] = fmt::format("{}{}", kReference, variable);
  }
  // Java's client knows one name for the region, and has no default for the style.
  if (const auto region = options.extract("s3.region")) options["client.region"] = region.mapped();
  if (options.contains("s3.endpoint")) options.emplace("s3.path-style-access", "true");
  options["type"] = "iceberg";
  options["catalog-type"] = "rest";
  if (!IsOffS3(table.warehouse) && !IsOffS3(table.location)) {
    options["io-impl"] = "org.apache.iceberg.aws.s3.S3FileIO";
  }
  // Flink's databases have one level, so the catalog is rooted at those above it.
  if (const std::size_t dot = table.database.rfind('.'); dot != std::string::npos) {
    options["base-namespace"] = table.database.substr(0, dot);
  }
  return fmt::format("CREATE CATALOG {} WITH {}", kCatalog, QuoteOptions(options));
}

std::string DatabaseName(const IcebergSinkSpec& table) {
  return fmt::format("{}.{}", kCatalog, QuoteName(Split(table.database, '.').back()));
}

std::string TableName(const IcebergSinkSpec& table) {
  return fmt::format("{}.{}", DatabaseName(table), QuoteName(table.table));
}

}  // namespace weir::flink
