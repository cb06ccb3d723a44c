#include "weir/dialect/seatunnel/naming.h"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <set>
#include <utility>
#include <variant>

#include "weir/dialect/iceberg_address.h"
#include "weir/dialect/run_settings.h"

namespace weir::seatunnel {
namespace {

/// Equal for sinks that keep their positions in one place. The servers are left out, since one
/// cluster has many addresses, and an id must not change with them.
struct TargetKey {
  std::string operator()(const ConsoleSinkSpec& /*console*/) const { return "console"; }
  std::string operator()(const KafkaSinkSpec& kafka) const { return "kafka " + kafka.topic; }
  std::string operator()(const FileSinkSpec& file) const {
    return "file " + (std::filesystem::path(file.path) / "").lexically_normal().string();
  }
  std::string operator()(const FlussSinkSpec& fluss) const {
    return fmt::format("fluss {}.{}", fluss.database, fluss.table);
  }
  std::string operator()(const IcebergSinkSpec& iceberg) const {
    return fmt::format("iceberg {}.{}", iceberg.database, iceberg.table);
  }
};

std::string TargetOf(const Route& route) {
  return std::visit(TargetKey(), route.pipeline.sink.connector);
}

/// `name`, or with a number after it if it is `taken`, which it then is.
std::string Unique(const std::string& name, char separator, std::set<std::string>& taken) {
  std::string unique = name;
  for (int number = 2; !taken.insert(unique).second; ++number) {
    unique = fmt::format("{}{}{}", name, separator, number);
  }
  return unique;
}

IcebergSinkSpec StandInFor(const Route& route, const std::string& job_name) {
  const auto& connector = route.pipeline.sink.connector;
  IcebergSinkSpec table{.catalog = CatalogKind::kHadoop};
  if (const auto* iceberg = std::get_if<IcebergSinkSpec>(&connector)) {
    table.database = iceberg->database;
    table.table = iceberg->table;
    table.table_properties = iceberg->table_properties;
    table.partitions = iceberg->partitions;
    table.evolves = iceberg->evolves;
  } else if (const auto* fluss = std::get_if<FlussSinkSpec>(&connector)) {
    table.database = fluss->database;
    table.table = fluss->table;
  }
  if (table.database.empty()) table.database = FolderName(route.table.database);
  if (table.database.empty()) table.database = "default";
  if (table.table.empty()) {
    table.table = FolderName(route.table.table == "default" ? job_name : route.table.table);
  }
  return table;
}

}  // namespace

void StandInWarehouse(const std::string& warehouse, const std::string& job_name,
                      std::vector<Route>& routes) {
  // Targets that differ stay apart, or a table that fans out would land twice in one.
  std::map<std::string, std::set<std::string>> taken;
  std::map<std::pair<std::string, std::string>, std::string> names;
  for (Route& route : routes) {
    IcebergSinkSpec table = StandInFor(route, job_name);
    table.warehouse = warehouse;
    std::string& name = names[{TargetOf(route), table.database + "." + table.table}];
    if (name.empty()) name = Unique(table.table, '_', taken[table.database]);
    table.table = name;

    ReplaceWithStandIn(std::move(table), route.pipeline.sink);
  }
}

void NameRoutes(const std::string& job_name, std::vector<Route>& routes) {
  std::map<std::string, int> sharing;
  for (const Route& route : routes) ++sharing[TargetOf(route)];
  std::map<std::string, std::set<std::string>> ids;
  for (Route& route : routes) {
    const std::string target = TargetOf(route);
    const std::string table = ToString(route.table);
    route.pipeline.id = sharing[target] == 1
                            ? job_name
                            : Unique(fmt::format("{}/{}", job_name, table), '/', ids[target]);
  }
}

}  // namespace weir::seatunnel
