#pragma once

#include <string>
#include <string_view>

// How weir knows the snapshots of a pipeline's Flink job. SQL can add nothing to a snapshot's
// summary, but it can name the sink, and the summary has a hash of that name. A stored format.

namespace weir {

inline constexpr const char* kFlinkOperatorKey = "flink.operator-id";

/// The name that the job gives its Iceberg sink.
std::string FlinkSinkUid(std::string_view pipeline_id);

/// What the job's snapshots have under kFlinkOperatorKey.
std::string FlinkOperatorId(std::string_view pipeline_id);

}  // namespace weir
