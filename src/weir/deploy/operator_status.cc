// FindOperatorJob(), of job_status.h.

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <span>

#include "weir/base/text.h"
#include "weir/deploy/allow_list.h"
#include "weir/deploy/job_status.h"
#include "weir/deploy/json_at.h"
#include "weir/deploy/kubectl.h"
#include "weir/deploy/operator_state.h"
#include "weir/export/flink/configuration.h"

namespace weir::deploy {
namespace {

using nlohmann::json;

Status RequireClusterAllowed(const FlinkDeployment& deployment) {
  Diagnostics refusals;
  CheckClusterAllowed(deployment, refusals);
  if (!refusals.has_errors()) return {};
  Error error{refusals.all().front()};
  for (const Diagnostic& refusal : std::span(refusals.all()).subspan(1)) {
    error.message += "; " + refusal.message;
    error.hint = "add each to its environment variable, a list with commas";
  }
  return std::unexpected(error);
}

std::string StateOf(const json& deployment, const OperatorState& state) {
  if (!state.started && state.suspended) return "SUSPENDED";
  std::string of_job = TextAt(deployment, "/status/jobStatus/state");
  const std::string of_deployment = TextAt(deployment, "/status/lifecycleState");
  // A job that was stopped with a savepoint calls itself FINISHED.
  if (!of_job.empty() && of_deployment != "SUSPENDED" && of_deployment != "FAILED") return of_job;
  return of_deployment.empty() ? "CREATED" : of_deployment;
}

/// The operator writes an exception as JSON, with its causes from the outermost in.
std::string ErrorOf(const json& deployment) {
  const std::string text = TextAt(deployment, "/status/error");
  const json exception = json::parse(text, nullptr, /*allow_exceptions=*/false);
  std::string message = TextAt(exception, "/message");
  for (const json& cause : JsonAt(exception, "/throwableList")) {
    if (std::string deeper = TextAt(cause, "/message"); !deeper.empty())
      message = std::move(deeper);
  }
  return message.empty() ? text : message;
}

}  // namespace

Result<std::optional<JobStatus>> FindOperatorJob(const Pipeline& pipeline) {
  const std::optional<FlinkDeployment>& wanted = pipeline.flink->deployment;
  if (!wanted) return std::nullopt;
  WEIR_TRY(RequireClusterAllowed(*wanted));
  const Kubectl kubectl(*wanted);
  WEIR_ASSIGN(const json deployment, kubectl.Get(kFlinkDeployments, wanted->name));
  const OperatorState state = ReadOperatorState(deployment);
  if (state.pipeline_id != pipeline.id || state.job_name != flink::JobName(pipeline)) {
    return std::nullopt;
  }
  return JobStatus{.place = fmt::format("FlinkDeployment {} in {}", wanted->name, kubectl.Place()),
                   .id = TextAt(deployment, "/status/jobStatus/jobId"),
                   .state = StateOf(deployment, state),
                   .started_millis = ParseInt64(TextAt(deployment, "/status/jobStatus/startTime")),
                   .savepoint = state.savepoint,
                   .error = ErrorOf(deployment)};
}

}  // namespace weir::deploy
