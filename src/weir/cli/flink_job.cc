#include "weir/cli/flink_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <variant>

#include "weir/base/text.h"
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
    if (HasPlaceholder(value)) continue;
    const Status checked = iceberg::CheckRestProperties({{name, value}});
    if (checked) continue;
    const Error& error = checked.error();
    diagnostics.AddError(error.code, sink.location, error.message, error.hint);
  }
}

/// Whether `finding` only says that this machine lacks a secret which Flink reads for itself.
bool IsOfReference(const Diagnostic& finding, const std::vector<Plan>& plans) {
  if (finding.code != "unset-variable" || finding.severity == Severity::kError) return false;
  const auto is_named = [&](const auto& secret) {
    return finding.message.contains(fmt::format("variable {},", secret.second));
  };
  return std::ranges::any_of(plans, [&](const Plan& plan) {
    const FlinkSpec* spec = plan.pipeline.flink.get();
    return spec != nullptr && (std::ranges::any_of(spec->catalog_secrets, is_named) ||
                               std::ranges::any_of(spec->kafka_secrets, is_named));
  });
}

}  // namespace

Result<std::vector<Plan>> CheckFileForFlink(const std::string& path, const Overrides& overrides,
                                            Needs needs, Diagnostics& diagnostics) {
  needs.flink = true;
  Diagnostics read;
  WEIR_ASSIGN(std::vector<Plan> plans, CheckFile(path, overrides, needs, read));
  for (const Diagnostic& finding : read.all()) {
    if (!IsOfReference(finding, plans)) diagnostics.Add(finding);
  }
  // What follows would tell of the same faults again.
  if (read.has_errors()) return plans;
  for (const Plan& plan : plans) {
    flink::CheckPlan(plan, diagnostics);
    CheckProperties(plan.pipeline.sink, diagnostics);
  }
  return plans;
}

Result<std::optional<Plan>> LoadFlinkPlan(const Invocation& invocation, Needs needs,
                                          Report& report) {
  Diagnostics found;
  WEIR_ASSIGN(std::vector<Plan> plans,
              CheckFileForFlink(invocation.files.front(), invocation.overrides, needs, found));
  Diagnostics diagnostics;
  for (Diagnostic finding : found.all()) {
    // The job holds every address, also those that this command does not open.
    if (finding.code == "unset-variable" || finding.code == "missing-setting") {
      finding.severity = Severity::kError;
    }
    diagnostics.Add(std::move(finding));
  }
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

}  // namespace weir::cli
