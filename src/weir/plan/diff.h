#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "weir/plan/diff/change.h"
#include "weir/plan/diff/pipeline_settings.h"
#include "weir/plan/diff/settings.h"
#include "weir/plan/plan.h"

namespace weir::diff {

/// One output of a file, with all that is known of it offline.
struct Outline {
  /// Its name, columns and key. Without a plan, the connector says only whose rules apply.
  SinkSpec sink;
  /// Where its rows go, for telling outputs apart.
  std::string place;
  /// The name is a contract's `exposeId`, by which other contracts refer to it.
  bool is_expose = false;
  /// Absent if no stream is known to write it.
  std::optional<Plan> plan;
  /// Those of the plan.
  Settings settings;
  /// The target's keys as they were written, which stand in for `settings` unless both outputs
  /// have a plan.
  Settings written;
  /// What an expose says beside its binding and columns.
  Settings remarks;
};

Outline OutlineOf(Plan plan, const PathSpelling& as_written);

/// Every difference between the outputs of two files, output by output.
std::vector<Change> Compare(std::span<const Outline> before, std::span<const Outline> after);

}  // namespace weir::diff
