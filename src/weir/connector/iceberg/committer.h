#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/connector/iceberg/flink_history.h"
#include "weir/connector/iceberg/key_log.h"
#include "weir/connector/iceberg/recovery.h"
#include "weir/connector/iceberg/table_keys.h"
#include "weir/connector/iceberg/target.h"
#include "weir/connector/sink.h"
#include "weir/iceberg/pending_snapshot.h"

namespace weir {

/// Lands each commit of one pipeline once, on top of the record that it last read or stored.
class IcebergCommitter {
 public:
  IcebergCommitter(IcebergTarget& target, std::string pipeline)
      : target_(target), pipeline_(std::move(pipeline)) {}

  /// As those of Sink. A commit that hands over does not lose to a live run: it takes on the
  /// positions of the commits that overtake it.
  void AcceptHandOver() { accepts_hand_over_ = true; }
  [[nodiscard]] Result<StoredProgress> Recover();
  [[nodiscard]] Status Publish(Commit& commit, iceberg::ManifestMerging merging);

  /// As Recover() found it.
  [[nodiscard]] const FlinkHistory& flink() const { return flink_; }

  /// Reads the table's keys, so that each later commit deletes by position the rows that it
  /// replaces. Only the first call does anything.
  [[nodiscard]] Status IndexKeys(TableKeys::Options options);

 private:
  /// The commit that has not landed yet, which may be passed again.
  struct Pending {
    std::string id;
    KeyChanges changes;
    std::unique_ptr<iceberg::PendingSnapshot> snapshot;
  };

  Status AttemptUntilSettled(Commit& commit);
  Result<bool> Attempt(Commit& commit);
  Result<iceberg::Revision> Revise(const iceberg::Table& base);
  Result<bool> AfterFailedStaging(const iceberg::TableMetadata& base, Error failure);
  Result<bool> AfterRefusal(const Commit& commit, const iceberg::TableMetadata& base,
                            Error refusal);
  Result<bool> HasLanded(const Commit& commit, const iceberg::TableMetadata& table);
  [[nodiscard]] Status CheckOwnership(const Standing& standing, const FlinkHistory& flink) const;
  [[nodiscard]] Status CheckBasis(const Standing& now) const;
  /// Fails unless `commit` may go on top of `table`. Returns the `as_of` of its record.
  Result<std::optional<std::int64_t>> Rebase(Commit& commit, const iceberg::Table& table);
  [[nodiscard]] PositionRecord RecordOf(const Commit& commit, std::int64_t sequence) const;

  IcebergTarget& target_;
  std::string pipeline_;
  /// What the next commit builds on.
  Standing basis_;
  FlinkHistory flink_;
  bool accepts_hand_over_ = false;
  std::optional<TableKeys> keys_;
  std::optional<Pending> pending_;
};

}  // namespace weir
