#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>

#include "weir/base/result.h"
#include "weir/deploy/gateway.h"
#include "weir/deploy/gateway_cluster.h"
#include "weir/deploy/job_status.h"
#include "weir/model/pipeline.h"

namespace weir::deploy {

/// Watches a job, and logs how it gets on.
class JobFollower {
 public:
  /// `cluster_url` is that of ClusterUrl().
  JobFollower(Gateway& gateway, std::string cluster_url, const Pipeline& pipeline, std::string id);

  /// Returns when the job has finished, when `stop` asks, or with `until_running` once it runs.
  /// Fails if the job does, or is stuck in restarts. One that is stuck at a record is cancelled.
  [[nodiscard]] Status Follow(const std::stop_token& stop, bool until_running);

  /// Ends the job with a savepoint. Gives false, and leaves it running, if Flink knows no folder
  /// for one.
  [[nodiscard]] Result<bool> Stop();

  /// As last seen.
  [[nodiscard]] const JobStatus& job() const { return job_; }
  /// Flink's stack trace for the failure that was returned, if there is one.
  [[nodiscard]] const std::string& trace() const { return trace_; }

 private:
  using Clock = std::chrono::steady_clock;

  Status ReadState();
  /// Rides out an outage, unless `stop` asks.
  Status AwaitState(const std::stop_token& stop);
  void ReadDetails();
  void ReadLastDetails();
  void LogProgress();
  [[nodiscard]] bool IsStuckAtRecord() const;
  Status CheckRestarts();
  Status CheckEnd();
  std::unexpected<Error> Failure(std::string code, const std::string& what, std::string hint);

  Gateway& gateway_;
  Cluster cluster_;
  std::string name_;
  std::chrono::milliseconds checkpoint_timeout_;
  JobStatus job_;
  /// An error while the cluster's own API cannot be reached.
  Result<JobDetails> details_;
  Clock::time_point next_details_;
  std::optional<Clock::time_point> failing_since_;
  std::optional<Clock::time_point> last_restart_;
  std::string logged_cause_;
  std::int64_t logged_checkpoints_ = 0;
  Clock::time_point next_checkpoint_note_;
  std::string trace_;
};

}  // namespace weir::deploy
