#pragma once

#include <cstdint>

#include "weir/model/pipeline.h"
#include "weir/plan/diff/change.h"
#include "weir/plan/schema_changes.h"

namespace weir::diff {

enum class TargetKind : std::uint8_t {
  /// Iceberg's rules, in format version 2.
  kTable,
  kFolder,
  kTopic,
  kFluss,
  /// A single file or the console, where no run finds the rows of an earlier one.
  kReplaced,
};

TargetKind KindOf(const SinkSpec& sink);

/// What one change among the output's `columns` means, where they are now written as `sink` says.
Ruling JudgeColumn(const SchemaChange& change, const SchemaComparison& columns,
                   const SinkSpec& before, const SinkSpec& sink);

/// The same for the declared fields of records in `format`. Nothing if reading takes no notice.
std::optional<Ruling> JudgeSourceField(const SchemaChange& change, const Format& format);

}  // namespace weir::diff
