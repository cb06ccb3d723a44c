#pragma once

#include <string>

#include "weir/base/result.h"
#include "weir/connector/iceberg/target.h"
#include "weir/connector/sink.h"

namespace weir {

/// The table's files and snapshots, and the time of the pipeline's last commit. It is empty if
/// there is no table, and changes nothing.
Result<TargetSurvey> SurveyIcebergTable(IcebergTarget& target, const std::string& pipeline);

}  // namespace weir
