#include "weir/deploy/operator_state.h"

#include <nlohmann/json.hpp>

#include "weir/deploy/json_at.h"
#include "weir/export/flink/manifests.h"

namespace weir::deploy {
namespace {

std::string SavepointOf(const nlohmann::json& deployment) {
  std::string path = TextAt(deployment, "/status/jobStatus/upgradeSavepointPath");
  // The operator's word for state that only the HA store knows.
  if (path == "KUBERNETES_OPERATOR_LAST_STATE") return {};
  if (!path.empty()) return path;
  return TextAt(deployment, "/status/jobStatus/savepointInfo/lastSavepoint/location");
}

}  // namespace

OperatorState ReadOperatorState(const nlohmann::json& deployment) {
  const auto annotation = nlohmann::json::json_pointer("/metadata/annotations") /
                          std::string(flink::kPipelineAnnotation);
  return {.name = TextAt(deployment, "/metadata/name"),
          .pipeline_id = TextAt(deployment, annotation.to_string()),
          .job_name = TextAt(deployment, "/spec/flinkConfiguration/pipeline.name"),
          .initial_savepoint = TextAt(deployment, "/spec/job/initialSavepointPath"),
          .savepoint = SavepointOf(deployment),
          .suspended = TextAt(deployment, "/spec/job/state") == "suspended",
          .being_deleted = !TextAt(deployment, "/metadata/deletionTimestamp").empty(),
          .started = !TextAt(deployment, "/status/reconciliationStatus/lastReconciledSpec").empty(),
          .stopped = TextAt(deployment, "/status/lifecycleState") == "SUSPENDED"};
}

}  // namespace weir::deploy
