#pragma once

#include <optional>
#include <span>
#include <vector>

#include "weir/iceberg/manifest.h"
#include "weir/iceberg/partition.h"

namespace weir::iceberg {

/// The ranges of the partition values in one manifest.
class PartitionRanges {
 public:
  explicit PartitionRanges(const PartitionSpec& spec);

  /// The values are Normalized().
  void Add(std::span<const PartitionValue> values);
  /// Nothing if engines would not agree on them, which makes every reader open the manifest.
  [[nodiscard]] std::optional<std::vector<PartitionSummary>> Summaries() const;

 private:
  struct Range {
    TypeKind kind;
    PartitionSummary summary;
    /// Of UUIDs: the bounds in the order of Iceberg's Java library.
    PartitionSummary signed_summary;
  };

  std::vector<Range> ranges_;
};

}  // namespace weir::iceberg
