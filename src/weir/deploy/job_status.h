#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "weir/base/result.h"
#include "weir/model/pipeline.h"

namespace weir::deploy {

/// A Flink job, as a gateway or the operator tells of it. What neither says is empty.
struct JobStatus {
  /// For people: "the gateway at http://localhost:8083".
  std::string place;
  std::string id;
  /// Flink's own word: RUNNING, FAILED.
  std::string state;
  std::optional<std::int64_t> started_millis;
  /// The newest savepoint or checkpoint.
  std::string savepoint;
  std::string error;
};

// Both take a pipeline that was read for Flink, and give nothing if it has no job there.
Result<std::optional<JobStatus>> FindGatewayJob(const Pipeline& pipeline, const std::string& url);
Result<std::optional<JobStatus>> FindOperatorJob(const Pipeline& pipeline);

}  // namespace weir::deploy
