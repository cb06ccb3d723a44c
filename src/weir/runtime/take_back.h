#pragma once

#include <string>

#include "weir/base/result.h"
#include "weir/connector/sink.h"
#include "weir/connector/source.h"
#include "weir/model/pipeline.h"
#include "weir/model/start.h"

namespace weir {

/// Source::ProposeReset() for a pipeline that Flink has, whose job reads as `flink_group`.
Result<ResetProposal> ProposeTakeBack(const Pipeline& pipeline, const StoredProgress& stored,
                                      Source& source, const Start& start,
                                      const std::string& flink_group);

}  // namespace weir
