#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "weir/base/result.h"
#include "weir/connector/kafka/cluster.h"
#include "weir/connector/kafka/position_log.h"
#include "weir/connector/kafka/producer.h"
#include "weir/connector/sink.h"

namespace weir::kafka {

/// Lands each commit of one pipeline once, in a transaction with its position record.
///
/// A producer commits only while no later one has been fenced in. So a record that was read after
/// its own fencing, with nothing hidden, stays the latest but for its own commits: the log is read
/// once for each producer, and a producer lasts until anything fails.
class Committer {
 public:
  /// The cluster is the target's. It and the log must outlive the committer.
  Committer(std::string pipeline, const Cluster& cluster, const PositionLog& log)
      : pipeline_(std::move(pipeline)), cluster_(&cluster), log_(&log) {}

  /// Fences nobody, so what it reads may be out of date. TakeOver() then finds that out.
  Result<StoredProgress> Recover();
  /// As Sink::Survey().
  Result<TargetSurvey> Survey() const;

  /// Shuts out other writers. What an outage leaves undone, Publish() does.
  /// With a `partition`, every record goes there.
  Status TakeOver(Topic target, std::optional<std::int32_t> partition,
                  ClientConfig producer_config);

  /// After TakeOver(). As Sink::Publish().
  Status Publish(const Commit& commit);

 private:
  /// Makes sure of a producer, and that the stored record is `known_` or else is `commit_id`'s.
  Status Synchronize(const std::string& commit_id);
  /// Fails with kFenced if another writer has committed, without fencing that one.
  Status YieldToSuccessor(const std::string& commit_id, const Patience& patience) const;
  Status Attempt(const Commit& commit);
  Status ConfirmTarget(const Patience& patience) const;
  [[nodiscard]] std::optional<PositionRecord> Own(const Standings& standings) const;
  [[nodiscard]] std::unexpected<Error> Overtaken() const;

  std::string pipeline_;
  const Cluster* cluster_;
  const PositionLog* log_;
  Topic target_;
  std::optional<std::int32_t> partition_;
  ClientConfig producer_config_;
  /// As last recovered or committed.
  std::optional<PositionRecord> known_;
  std::unique_ptr<Producer> producer_;
  bool synchronized_ = false;
  bool lost_producer_ = false;
  bool timed_out_last_ = false;
};

}  // namespace weir::kafka
