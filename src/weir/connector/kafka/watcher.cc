#include "weir/connector/kafka/watcher.h"

#include <fmt/format.h>

#include <chrono>
#include <utility>

#include "weir/base/log.h"
#include "weir/base/log_subject.h"
#include "weir/base/text.h"
#include "weir/connector/kafka/continuity.h"

namespace weir::kafka {
namespace {

constexpr std::chrono::seconds kInterval(1);
/// Long enough for a change of leader to pass without an alarm.
constexpr std::chrono::seconds kOutageAfter(5);
constexpr std::chrono::seconds kPublishLimit(3);

}  // namespace

Watcher::Watcher(const Cluster& cluster, Progress& progress)
    : cluster_(cluster),
      progress_(progress),
      thread_([this, subject = log_subject](const std::stop_token& stop) {
        log_subject = subject;
        Run(stop);
      }) {}

void Watcher::Publish(SomeOffsets offsets) {
  const std::scoped_lock lock(mutex_);
  wanted_ = std::move(offsets);
}

void Watcher::Run(const std::stop_token& stop) {
  while (true) {
    {
      std::unique_lock lock(mutex_);
      if (pause_.wait_for(lock, stop, kInterval, [&] { return stop.stop_requested(); })) break;
    }
    const Status status = Inspect(Patience(kOutageAfter, stop));
    if (stop.stop_requested()) break;
    if (!status && status.error().kind == ErrorKind::kInvalid) {
      progress_.Abort(status.error());
      return;
    }
    progress_.SetOutage(status ? "" : status.error().message);
    if (status) PublishPending(Patience(kPublishLimit, stop));
  }
  if (progress_.health().outage.empty()) PublishPending(Patience(kPublishLimit));
}

Status Watcher::Inspect(const Patience& patience) {
  WEIR_ASSIGN(const Topic topic, cluster_.Describe(patience));
  WEIR_TRY(CheckIdentity(progress_.position(), topic));
  // Every leader must answer this, so it also finds one that hangs.
  WEIR_ASSIGN(const Offsets ends, cluster_.StableOffsets(topic, patience));
  if (const std::int32_t added = progress_.ObserveEnds(ends); added > 0) {
    Log(LogLevel::kInfo, fmt::format("topic '{}' has {}, read from the beginning",
                                     Printable(topic.name), Counted(added, "new partition")));
  }
  return {};
}

void Watcher::PublishPending(const Patience& patience) {
  std::unique_lock lock(mutex_);
  const SomeOffsets offsets = wanted_;
  lock.unlock();
  if (offsets == published_) return;
  const Status status = cluster_.PublishOffsets(offsets, patience);
  if (patience.stop.stop_requested() && !status) return;
  // After a refusal there is no point in trying again before the next commit.
  if (status || status.error().kind != ErrorKind::kUnavailable) published_ = offsets;
  if (!status && !warned_) {
    Log(LogLevel::kWarning,
        "cannot commit group offsets, which only lag monitors need: " + status.error().message);
  }
  warned_ = !status;
}

}  // namespace weir::kafka
