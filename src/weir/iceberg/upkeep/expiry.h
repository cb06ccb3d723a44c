#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "weir/iceberg/upkeep/policy.h"

namespace weir::iceberg {

/// What a table no longer retains.
struct Expiry {
  /// Oldest first, so that expiring only the first few cuts no branch in two.
  std::vector<Snapshot> snapshots;
  std::vector<std::string> refs;
  /// How many more would expire, if other engines' sinks did not need them.
  std::int64_t held_for_sinks = 0;

  [[nodiscard]] bool empty() const { return snapshots.empty() && refs.empty(); }
};

/// Follows "Expiry" in docs/upkeep.md. The snapshots in `kept` stay at any age.
Expiry PlanExpiry(const TableMetadata& table, const Retention& retention, std::int64_t now_millis,
                  const std::set<std::int64_t>& kept = {});

}  // namespace weir::iceberg
