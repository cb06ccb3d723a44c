#pragma once

#include <cstdint>
#include <set>
#include <stop_token>
#include <string>

#include "weir/base/result.h"
#include "weir/iceberg/pending_snapshot.h"
#include "weir/iceberg/upkeep/compaction_plan.h"
#include "weir/iceberg/upkeep/rewritable.h"
#include "weir/iceberg/upkeep/rewrite.h"

namespace weir::iceberg {

/// All of compaction but its commit, so it touches no catalog. One thread at a time may use it.
class Compactor {
 public:
  [[nodiscard]] Result<CompactionPlan> Plan(const Table& table, const UpkeepPolicy& policy,
                                            Effort effort);
  /// Of a job that was planned on `table`. It leaves out a task that has a damaged file, which no
  /// later plan has; or all, if it meets that file among the deletes that they share.
  [[nodiscard]] Result<Rewrite> Run(const Table& table, const CompactionJob& job,
                                    const UpkeepPolicy& policy, const std::stop_token& stop);

  /// Whether the rewrite may still replace its inputs in `base`, and changes something there.
  [[nodiscard]] Result<bool> Fits(const Rewrite& rewrite, const Table& base);
  /// After Fits() on the same `base`: the files to remove, and the position deletes that the inputs
  /// have gained, for their rows' new places.
  [[nodiscard]] Result<Revision> Revise(const Rewrite& rewrite, const Table& base) const;

  /// Why the last plan left files as they are, a clause each.
  [[nodiscard]] const std::set<std::string>& obstacles() const { return obstacles_; }
  /// As of the last call of Plan() or Fits(), which succeeded.
  [[nodiscard]] const TableFiles& files() const { return files_; }

 private:
  TableFiles files_;
  Rewritable rewritable_;
  std::set<std::string> obstacles_;
};

}  // namespace weir::iceberg
