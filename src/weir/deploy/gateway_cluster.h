#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "weir/base/http.h"
#include "weir/base/result.h"
#include "weir/model/pipeline.h"

namespace weir::deploy {

struct JobFailure {
  std::int64_t millis = 0;
  std::string trace;
};

/// What a cluster knows of a job, and no statement of a gateway tells.
struct JobDetails {
  /// A job counts as running already while its tasks wait for slots.
  bool tasks_run = false;
  std::int64_t checkpoints = 0;
  /// When the newest checkpoint or savepoint was complete; 0 without one.
  std::int64_t checkpoint_millis = 0;
  /// The newest checkpoint or savepoint, if another job can start from it.
  std::string resume_path;
  bool resumes_from_savepoint = false;
  /// The latest few, newest first.
  std::vector<JobFailure> failures;

  [[nodiscard]] bool is_failing() const {
    return !failures.empty() && failures.front().millis > checkpoint_millis;
  }
};

/// The cluster's REST address as a gateway's configuration names it; empty if it names none. Where
/// it names its own machine, that is the host of `gateway_url`.
std::string ClusterUrl(const Properties& configuration, const std::string& gateway_url);

/// Reads from the REST API of the cluster behind a gateway, and changes nothing there.
class Cluster {
 public:
  /// With an empty `url` every read fails.
  explicit Cluster(std::string url);

  [[nodiscard]] Result<JobDetails> ReadJob(const std::string& id, const std::string& state);

 private:
  Result<nlohmann::json> Get(const std::string& path);

  std::string url_;
  std::string name_;
  HttpClient http_;
};

}  // namespace weir::deploy
