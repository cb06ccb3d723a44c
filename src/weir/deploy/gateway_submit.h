#pragma once

#include <span>
#include <string>

#include "weir/base/result.h"
#include "weir/deploy/gateway.h"
#include "weir/deploy/hand_over.h"
#include "weir/deploy/job_status.h"
#include "weir/export/flink/script.h"

namespace weir::deploy {

/// Has Flink plan the job, as far as it can before the hand-over has made or changed the table.
/// Changes nothing.
Status TryPlanning(Gateway& gateway, const Pipeline& pipeline, const flink::Script& script);

struct Submission {
  const Pipeline& pipeline;
  const flink::Script& script;
  const HandOverOutcome& hand_over;
  /// Empty for none.
  std::string savepoint;
  /// The pipeline's jobs before the hand-over, all of which had ended.
  std::span<const JobStatus> earlier_jobs;
};

struct SubmittedJob {
  std::string id;
  /// Another run got there first, and this is its job.
  bool is_rivals = false;
};

/// Starts one job, also if replies are lost or another run submits at the same time.
Result<SubmittedJob> SubmitJob(Gateway& gateway, const Submission& submission);

}  // namespace weir::deploy
