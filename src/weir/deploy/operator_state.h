#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace weir::deploy {

inline constexpr std::string_view kFlinkDeployments = "flinkdeployments.flink.apache.org";

/// What a FlinkDeployment in a cluster says of itself.
struct OperatorState {
  std::string name;
  /// Empty if weir did not write it.
  std::string pipeline_id;
  std::string job_name;
  std::string initial_savepoint;
  /// The last that the operator took or saw. Once `stopped`, the job resumes from it.
  std::string savepoint;
  /// As its spec asks. The job runs on until it is `stopped`.
  bool suspended = false;
  bool being_deleted = false;
  /// The operator has deployed its job. From then on it restores the job's own state, and ignores
  /// the initial savepoint. It deploys nothing that has been suspended from the first.
  bool started = false;
  /// The operator has suspended the job that it started.
  bool stopped = false;
};

OperatorState ReadOperatorState(const nlohmann::json& deployment);

}  // namespace weir::deploy
