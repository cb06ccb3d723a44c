#pragma once

#include <cstdint>
#include <map>
#include <stop_token>

#include "weir/base/result.h"
#include "weir/connector/iceberg/target.h"
#include "weir/iceberg/upkeep/expiry.h"

namespace weir {

/// Expires snapshots, and removes their files once a table shows that they are gone. One thread at
/// a time may use it.
class IcebergExpirer {
 public:
  /// The most snapshots that one commit expires.
  static constexpr std::size_t kBatch = 1000;

  /// Expires the first batch of `expiry`, which was planned on `table`. As with any commit, neither
  /// false nor a failure proves that it has not landed.
  [[nodiscard]] Result<bool> Commit(IcebergTarget& target, const iceberg::Table& table,
                                    const iceberg::Expiry& expiry);

  /// `table` was loaded after the last Commit(). Touches no catalog, and returns how many files it
  /// has removed.
  [[nodiscard]] Result<std::int64_t> Sweep(const iceberg::Table& table,
                                           const iceberg::UpkeepPolicy& policy,
                                           const std::stop_token& stop);

 private:
  /// The snapshots that a commit was sent for, until their files are removed.
  std::map<std::int64_t, iceberg::Snapshot> unswept_;
  /// The table's last sequence number at that commit.
  std::int64_t sequence_ = 0;
  int failures_ = 0;
};

}  // namespace weir
