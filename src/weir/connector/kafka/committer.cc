#include "weir/connector/kafka/committer.h"

#include <fmt/format.h>

#include <chrono>

#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/connector/kafka/writer.h"

namespace weir::kafka {
namespace {

using namespace std::chrono_literals;

constexpr auto kStepLimit = 8s;
/// A live writer's transaction holds the log for some milliseconds.
constexpr auto kSettleTime = 1s;

}  // namespace

Result<StoredProgress> Committer::Recover() {
  const Patience patience(kStepLimit);
  WEIR_ASSIGN(const std::optional<Topic> target, cluster_->Find(patience));
  WEIR_ASSIGN(const Standings standings, log_->Read(target, kSettleTime, patience));
  if (standings.outdated.contains(pipeline_)) {
    Log(LogLevel::kWarning,
        fmt::format("the topic that pipeline '{}' wrote to was deleted, so its positions no longer "
                    "count, and it starts anew",
                    Printable(pipeline_)));
  }
  known_ = Own(standings);
  synchronized_ = false;
  if (known_) WEIR_TRY(CheckOwner(*known_, log_->name()));
  StoredProgress stored;
  for (const auto& [pipeline, record] : standings.records) {
    if (pipeline == pipeline_) {
      stored.own = record.positions;
    } else {
      stored.others[pipeline] = record.positions;
    }
  }
  return stored;
}

Result<TargetSurvey> Committer::Survey() const {
  const Patience patience(kStepLimit);
  WEIR_ASSIGN(const std::optional<Topic> target, cluster_->Find(patience));
  WEIR_ASSIGN(const Standings standings, log_->Read(target, kSettleTime, patience));
  const auto sent = standings.sent_millis.find(pipeline_);
  if (sent == standings.sent_millis.end()) return TargetSurvey();
  return TargetSurvey{.committed_millis = sent->second};
}

Status Committer::TakeOver(Topic target, std::optional<std::int32_t> partition,
                           ClientConfig producer_config) {
  target_ = std::move(target);
  partition_ = partition;
  producer_config_ = std::move(producer_config);
  // Now rather than at the first commit, since a killed predecessor's transaction holds readers up.
  Status status = Synchronize({});
  return !status && status.error().kind == ErrorKind::kUnavailable ? Status() : status;
}

Status Committer::Publish(const Commit& commit) {
  Status status = Attempt(commit);
  // Once may be a pause of this process. Twice, the commit is too large ever to land.
  const bool timed_out = !status && status.error().code == kTimedOut;
  if (std::exchange(timed_out_last_, timed_out) && timed_out) {
    status.error().kind = ErrorKind::kExternal;
  }
  return status;
}

Status Committer::Attempt(const Commit& commit) {
  if (!synchronized_) WEIR_TRY(Synchronize(commit.id));
  if (known_ && known_->commit == commit.id) return {};

  PositionRecord record{.pipeline = pipeline_,
                        .commit = commit.id,
                        .sequence = known_ ? known_->sequence + 1 : 1,
                        .positions = commit.positions};
  const auto send = [&](const Outgoing& message) {
    return producer_->Send(target_.name, message, partition_);
  };
  Status status = producer_->Transact([&]() -> Status {
    for (const auto& staged : commit.staged) WEIR_TRY(ForEachMessage(*staged, send));
    WEIR_TRY(producer_->Flush());
    // librdkafka adopts a recreated topic in silence.
    WEIR_TRY(ConfirmTarget(Patience(kStepLimit)));
    // Last, because from here on the transaction hides the end of the log from other pipelines.
    return PositionLog::Send(*producer_, target_, record);
  });
  if (status) {
    known_ = std::move(record);
  } else {
    producer_.reset();
    synchronized_ = false;
    lost_producer_ = true;
  }
  return status;
}

Status Committer::Synchronize(const std::string& commit_id) {
  const Patience patience(kStepLimit);
  WEIR_TRY(ConfirmTarget(patience));
  if (!producer_ || producer_->is_dead()) {
    if (lost_producer_) WEIR_TRY(YieldToSuccessor(commit_id, patience));
    WEIR_ASSIGN(producer_, Producer::Make(producer_config_));
  }
  WEIR_TRY(producer_->Fence(patience));
  WEIR_ASSIGN(const Standings standings, log_->Read(target_, kSettleTime, patience));
  if (!standings.complete) {
    return Fail(
        ErrorKind::kUnavailable, "kafka-positions-held",
        fmt::format("another pipeline's open transaction hides the end of {}", log_->name()),
        "start that pipeline again, or wait until its transaction times out");
  }
  std::optional<PositionRecord> stored = Own(standings);
  if (stored != known_ && !(stored && stored->commit == commit_id)) return Overtaken();
  known_ = std::move(stored);
  synchronized_ = true;
  return {};
}

Status Committer::YieldToSuccessor(const std::string& commit_id, const Patience& patience) const {
  WEIR_ASSIGN(const Standings standings, log_->Read(target_, 0s, patience));
  const std::optional<PositionRecord> stored = Own(standings);
  // An open transaction can make the record look older than it is, but never newer.
  const bool is_newer = stored && stored->sequence > (known_ ? known_->sequence : 0);
  if (is_newer && stored->commit != commit_id) return Overtaken();
  return {};
}

Status Committer::ConfirmTarget(const Patience& patience) const {
  WEIR_ASSIGN(const std::optional<Topic> now, cluster_->Find(patience));
  if (now && now->id == target_.id) return {};
  // A broker that has only just started may not know the topic yet.
  if (!now) {
    return Fail(
        ErrorKind::kUnavailable, "kafka-no-topic",
        fmt::format("{} no longer has topic '{}'", cluster_->name(), Printable(target_.name)),
        "run again, which creates it and starts the pipeline anew");
  }
  return Fail(ErrorKind::kExternal, "kafka-topic-replaced",
              fmt::format("the target topic '{}' of {} was recreated during the run",
                          Printable(target_.name), cluster_->name()),
              "run again, which starts the pipeline anew");
}

std::optional<PositionRecord> Committer::Own(const Standings& standings) const {
  const auto own = standings.records.find(pipeline_);
  return own == standings.records.end() ? std::nullopt : std::optional(own->second);
}

std::unexpected<Error> Committer::Overtaken() const {
  return Fail(ErrorKind::kFenced, "fenced",
              fmt::format("another writer has moved the positions of pipeline '{}' in {}",
                          Printable(pipeline_), log_->name()),
              "run one writer for each pipeline");
}

}  // namespace weir::kafka
