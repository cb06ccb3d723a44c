#include "weir/deploy/operator_state.h"

#include <nlohmann/json.hpp>

#include "weir/deploy/kubectl.h"
#include "weir/export/flink/manifests.h"

namespace weir::deploy {

OperatorState ReadOperatorState(const nlohmann::json& deployment) {
  const auto annotation = nlohmann::json::json_pointer("/metadata/annotations") /
                          std::string(flink::kPipelineAnnotation);
  return {
      .name = TextAt(deployment, "/metadata/name"),
      .pipeline_id = TextAt(deployment, annotation.to_string()),
      .job_name = TextAt(deployment, "/spec/flinkConfiguration/pipeline.name"),
      .initial_savepoint = TextAt(deployment, "/spec/job/initialSavepointPath"),
      .suspended = TextAt(deployment, "/spec/job/state") == "suspended",
      .being_deleted = !TextAt(deployment, "/metadata/deletionTimestamp").empty(),
      .started = !TextAt(deployment, "/status/reconciliationStatus/lastReconciledSpec").empty()};
}

}  // namespace weir::deploy
