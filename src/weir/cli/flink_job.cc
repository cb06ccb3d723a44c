#include "weir/cli/flink_job.h"

#include <utility>
#include <variant>

#include "weir/cli/job.h"
#include "weir/cli/table_properties.h"
#include "weir/document/placeholders.h"
#include "weir/export/flink/check.h"
#include "weir/iceberg/catalog_properties.h"
#include "weir/model/flink.h"

namespace weir::cli {
namespace {

/// What weir refuses of a table is refused for Flink too, or the job could not be handed over.
void CheckProperties(const SinkSpec& sink, Diagnostics& diagnostics) {
  const auto* table = std::get_if<IcebergSinkSpec>(&sink.connector);
  if (table == nullptr || table->catalog != CatalogKind::kRest) return;
  Diagnostics refused;
  WarnOfRefusedProperties(sink, refused);
  for (const Diagnostic& each : refused.all()) {
    diagnostics.AddError(each.code, each.location, each.message, each.hint);
  }
  for (const auto& [name, value] : table->catalog_properties) {
    // Of a secret that is not set only the name is checked, with a value that any property takes.
    const Status checked =
        iceberg::CheckRestProperties({{name, HasPlaceholder(value) ? "false" : value}});
    if (checked) continue;
    const Error& error = checked.error();
    diagnostics.AddError(error.code, sink.location, error.message, error.hint);
  }
}

}  // namespace

Result<std::vector<Plan>> CheckFileForFlink(const std::string& path, const Overrides& overrides,
                                            Needs needs, Diagnostics& diagnostics) {
  needs.flink = true;
  WEIR_ASSIGN(std::vector<Plan> plans, CheckFile(path, overrides, needs, diagnostics));
  // What follows would tell of the same faults again.
  if (diagnostics.has_errors()) return plans;
  for (const Plan& plan : plans) {
    flink::CheckPlan(plan, diagnostics);
    CheckProperties(plan.pipeline.sink, diagnostics);
  }
  return plans;
}

Result<std::optional<Plan>> LoadFlinkPlan(const Invocation& invocation, Needs needs,
                                          Report& report) {
  const std::string& path = invocation.files.front();
  Diagnostics diagnostics;
  WEIR_ASSIGN(std::vector<Plan> plans,
              CheckFileForFlink(path, invocation.overrides, needs, diagnostics));
  WEIR_ASSIGN(plans, PickPlans(invocation, std::move(plans), diagnostics, report));
  WEIR_TRY(CheckOneBuild(plans));
  if (plans.empty()) return std::nullopt;
  return std::move(plans.front());
}

Status RequireDeployment(const Plan& plan) {
  const FlinkSpec& spec = *plan.pipeline.flink;
  if (spec.deployment) return {};
  return Fail(
      ErrorKind::kInvalid, "missing-setting",
      "the build has no parameters.flink.deployment, which says where its job runs",
      "add it, as in docs/flink-settings.md; or use `weir run --engine flink --gateway URL`",
      spec.location.file.empty() ? plan.pipeline.source.location : spec.location);
}

Json OffsetsData(const deploy::HandOverOutcome& hand_over) {
  Json::Members offsets;
  for (const auto& [partition, offset] : hand_over.offsets) {
    offsets.emplace_back(std::to_string(partition), offset);
  }
  return Json::Object(offsets);
}

}  // namespace weir::cli
