#pragma once

#include <string>

#include "weir/model/pipeline.h"

namespace weir::flink {

/// Each manifest holds its pipeline's id under this annotation.
inline constexpr const char* kPipelineAnnotation = "weir/pipeline";

struct Manifests {
  /// It depends on the script, so that a changed script is a changed deployment.
  std::string config_map_name;
  /// Two YAML documents: the ConfigMap, then the FlinkDeployment.
  std::string yaml;
};

/// For a pipeline that has a deployment. Its first job starts from `savepoint`, unless that is
/// empty.
Manifests WriteManifests(const Pipeline& pipeline, const std::string& script,
                         const std::string& savepoint = {});

}  // namespace weir::flink
