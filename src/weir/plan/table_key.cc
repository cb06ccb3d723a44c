#include "weir/plan/table_key.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <variant>
#include <vector>

#include "weir/base/text.h"
#include "weir/plan/tombstones.h"

namespace weir {

bool FeedsTableKey(const Pipeline& pipeline, const Wire& wire) {
  const SinkSpec& sink = pipeline.sink;
  if (!std::holds_alternative<IcebergSinkSpec>(sink.connector) || !wire.route) return false;
  if (!sink.primary_key.empty()) return std::ranges::contains(sink.primary_key, wire.output->name);
  const Path& path = wire.route->path;
  return pipeline.source.is_changelog() && path.size() == 1 &&
         std::ranges::contains(pipeline.source.primary_key, path[0].name);
}

void SettleTableKey(Plan& plan, Diagnostics& diagnostics) {
  SinkSpec& sink = plan.pipeline.sink;
  std::vector<int> key;
  for (const std::string& name : sink.primary_key) {
    key.push_back(*FindField(sink.fields, name));
    Field& field = sink.fields[key.back()];
    field.required = true;
    if (!plan.pipeline.query) plan.outputs[key.back()].field.required = true;
    if (!field.type.is_floating()) continue;
    diagnostics.AddError(
        "bad-key", field.location,
        fmt::format("the primary key has '{}', which is {}", Printable(name), ToString(field.type)),
        "Iceberg allows no float or double in a key; cast it to a decimal or a string");
  }
  // An output whose path is wrong reads nothing.
  if (!diagnostics.has_errors()) SettleTombstones(plan, key, diagnostics);
}

void WarnOfAppending(const Pipeline& pipeline, Diagnostics& diagnostics) {
  const SinkSpec& sink = pipeline.sink;
  if (!pipeline.source.primary_key.empty()) {
    diagnostics.AddWarning(
        "keys-repeat", sink.location,
        "the source has a primary key and the table has none, so rows are appended and keys will "
        "repeat",
        "for upserts, give the output the key too: the tag primary-key on the expose's columns, "
        "the sink's primary_keys, or in a SeaTunnel job iceberg.table.primary-keys");
  }
  if (std::get<IcebergSinkSpec>(sink.connector).deletes == DeleteMode::kEquality) {
    diagnostics.AddWarning("no-effect", sink.location,
                           "'deletes' has no effect on an output with no primary key",
                           "remove it, or declare the key");
  }
}

}  // namespace weir
