#pragma once

#include <cstdint>
#include <optional>

#include "weir/base/result.h"
#include "weir/connector/iceberg/maintenance.h"
#include "weir/connector/iceberg/target.h"
#include "weir/iceberg/pending_snapshot.h"
#include "weir/iceberg/upkeep/compactor.h"

namespace weir {

/// A snapshot that changes no row, over all attempts to commit it.
class CompactionCommit {
 public:
  enum class Outcome : std::uint8_t {
    kLanded,
    /// It no longer fits the table.
    kDropped,
    kConflict,
  };

  /// With no rewrite, it only merges manifests.
  CompactionCommit(iceberg::Compactor& compactor, std::optional<iceberg::Rewrite> rewrite,
                   iceberg::ManifestMerging merging);

  /// Stores the new files ahead of the first attempt. It touches no catalog.
  [[nodiscard]] Status Upload(const iceberg::Table& table) { return snapshot_.Upload(table); }
  /// After a conflict or kUnavailable it may have landed, which the next attempt finds out.
  [[nodiscard]] Result<Outcome> Attempt(IcebergTarget& target);

  /// Once it has landed.
  [[nodiscard]] CompactionTally tally() const;

 private:
  Result<Outcome> AttemptOn(IcebergTarget& target, const iceberg::Table& base);
  Result<iceberg::Revision> Revise(const iceberg::Table& base);

  iceberg::Compactor& compactor_;
  std::optional<iceberg::Rewrite> rewrite_;
  /// What every attempt does, and what the last one added to that.
  CompactionTally fixed_;
  CompactionTally revised_;
  iceberg::PendingSnapshot snapshot_;
};

}  // namespace weir
