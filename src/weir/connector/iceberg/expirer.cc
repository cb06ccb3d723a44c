#include "weir/connector/iceberg/expirer.h"

#include <ranges>
#include <set>
#include <vector>

#include "weir/connector/iceberg/recovery.h"
#include "weir/iceberg/upkeep/expired_files.h"
#include "weir/iceberg/upkeep/stop.h"

namespace weir {
namespace {

/// What cannot be removed is left as orphans, rather than tried for ever.
constexpr int kMostSweepFailures = 16;

Result<std::int64_t> RemoveFilesOf(const std::vector<iceberg::Snapshot>& expired,
                                   const iceberg::Table& table, const iceberg::UpkeepPolicy& policy,
                                   const std::stop_token& stop) {
  WEIR_ASSIGN(const auto uris, iceberg::FindExpiredFiles(table, expired, policy));
  for (const std::string& uri : uris) {
    WEIR_TRY(iceberg::CheckNotStopped(stop));
    WEIR_TRY(table.store->Remove(uri));
  }
  return std::ssize(uris);
}

}  // namespace

Result<bool> IcebergExpirer::Commit(IcebergTarget& target, const iceberg::Table& table,
                                    const iceberg::Expiry& expiry) {
  iceberg::TableUpdate update;
  update.expired_refs = expiry.refs;
  for (const iceberg::Snapshot& snapshot : expiry.snapshots | std::views::take(kBatch)) {
    update.expired_snapshots.push_back(snapshot.id);
  }
  const std::set<std::int64_t> ids(update.expired_snapshots.begin(),
                                   update.expired_snapshots.end());
  WEIR_ASSIGN(update.properties, AnchorPipelines(table, ids, target.description()));
  for (const std::int64_t id : ids) unswept_[id] = table.metadata.snapshots.at(id);
  sequence_ = table.metadata.last_sequence;
  return target.Commit(table, update);
}

Result<std::int64_t> IcebergExpirer::Sweep(const iceberg::Table& table,
                                           const iceberg::UpkeepPolicy& policy,
                                           const std::stop_token& stop) {
  // A catalog's stale answer lacks snapshots that have not expired.
  if (table.metadata.last_sequence < sequence_) return 0;
  std::vector<iceberg::Snapshot> expired;
  for (const auto& [id, snapshot] : unswept_) {
    if (!table.metadata.snapshots.contains(id)) expired.push_back(snapshot);
  }
  Result<std::int64_t> removed = RemoveFilesOf(expired, table, policy, stop);
  if (removed || ++failures_ == kMostSweepFailures) {
    failures_ = 0;
    for (const iceberg::Snapshot& snapshot : expired) unswept_.erase(snapshot.id);
  }
  return removed;
}

}  // namespace weir
