#include "weir/cli/table_properties.h"

#include <optional>
#include <utility>
#include <variant>

#include "weir/connector/iceberg/target_rules.h"
#include "weir/document/placeholders.h"
#include "weir/iceberg/upkeep_properties.h"

namespace weir::cli {
namespace {

constexpr const char* kCodec = "write.parquet.compression-codec";
constexpr const char* kLevel = "write.parquet.compression-level";

Properties SettledProperties(const SinkSpec& sink) {
  const auto* table = std::get_if<IcebergSinkSpec>(&sink.connector);
  if (table == nullptr) return {};
  Properties properties = table->table_properties;
  // A level means nothing without its codec.
  if (properties.contains(kCodec) && HasPlaceholder(properties[kCodec])) properties.erase(kLevel);
  std::erase_if(properties, [](const auto& property) { return HasPlaceholder(property.second); });
  return properties;
}

}  // namespace

void WarnOfUnreadableProperties(const SinkSpec& sink, Diagnostics& diagnostics) {
  for (const auto& [name, value] : SettledProperties(sink)) {
    if (const std::optional<Diagnostic> warning = iceberg::CheckUpkeepProperty(name, value)) {
      diagnostics.AddWarning(warning->code, sink.location, warning->message, warning->hint);
    }
  }
}

void WarnOfRefusedProperties(const SinkSpec& sink, Diagnostics& diagnostics) {
  const Properties properties = SettledProperties(sink);
  // One at a time, since a check ends at its first fault.
  for (const auto& [name, value] : properties) {
    Properties one = {{name, value}};
    if (name == kLevel && properties.contains(kCodec)) one[kCodec] = properties.at(kCodec);
    const Result<Properties> checked = CheckTableProperties(std::move(one));
    if (checked) continue;
    const Error& error = checked.error();
    diagnostics.AddWarning(error.code, sink.location, "a run would fail: " + error.message,
                           error.hint);
  }
}

}  // namespace weir::cli
