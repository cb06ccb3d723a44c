#include "weir/connector/fluss/sink_key.h"

#include <utility>
#include <variant>

#include "weir/base/log.h"
#include "weir/fluss/client.h"
#include "weir/plan/tombstones.h"

namespace weir {

Result<Plan> WithFlussKey(Plan plan, Diagnostics& warnings) {
  const auto* spec = std::get_if<FlussSinkSpec>(&plan.pipeline.sink.connector);
  if (spec == nullptr || !DeletesByTombstones(plan.pipeline.source)) return plan;
  WEIR_ASSIGN(const fluss::Table table,
              fluss::Client(spec->client).LoadTable(spec->database, spec->table));
  // Columns go by position, and the sink refuses any other count.
  if (table.columns.size() == plan.outputs.size()) {
    SettleTombstones(plan, table.primary_key, warnings);
  }
  return plan;
}

Result<Plan> WithFlussKey(Plan plan) {
  Diagnostics warnings;
  Result<Plan> settled = WithFlussKey(std::move(plan), warnings);
  for (const Diagnostic& warning : warnings.all()) {
    Log(LogLevel::kWarning, warning.message + "; " + warning.hint);
  }
  return settled;
}

}  // namespace weir
