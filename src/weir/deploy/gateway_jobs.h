#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/deploy/gateway.h"
#include "weir/deploy/job_status.h"

namespace weir::deploy {

/// Whether the job will never run again.
bool HasEnded(const JobStatus& job);

/// The cluster's jobs of that name, oldest first, without their savepoints and errors.
Result<std::vector<JobStatus>> ListJobs(Gateway& gateway, const std::string& name);

/// The oldest that has not ended.
std::optional<JobStatus> LiveJob(std::span<const JobStatus> jobs);

/// Gives the savepoint's path. The job commits what it has read, and ends as FINISHED.
Result<std::string> StopWithSavepoint(Gateway& gateway, const std::string& id,
                                      std::chrono::milliseconds timeout);

Status CancelJob(Gateway& gateway, const std::string& id);

}  // namespace weir::deploy
