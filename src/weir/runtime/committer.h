#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>

#include "weir/base/result.h"
#include "weir/connector/sink.h"
#include "weir/connector/source.h"
#include "weir/runtime/run.h"
#include "weir/runtime/worker.h"

namespace weir {

/// Publishes a run's commits through outages, and says when the run is stalled.
class Committer {
 public:
  /// `outbox` is null if there are no dead letters.
  Committer(Source& source, Sink& sink, dead_letter::Outbox* outbox, RunMonitor& monitor,
            std::stop_token stop, std::optional<std::chrono::milliseconds> timeout);
  Committer(const Committer&) = delete;
  Committer& operator=(const Committer&) = delete;
  ~Committer();

  /// Publishes the harvest's letters, and then its rows with `commit`. It retries with back-off
  /// during an outage, until the timeout or until the run is asked to stop. `before_waiting` is
  /// called before each pause.
  [[nodiscard]] Status Publish(Commit commit, Harvest harvest,
                               const std::function<void()>& before_waiting);

  /// Counts records that left nothing to commit, as the dropped ones of a pipe do.
  void PassOver(const Tally& tally);

  /// Passes any outage of the source on to the monitor.
  void WatchSource();

 private:
  [[nodiscard]] Status Retry(const std::function<Status()>& step,
                             const std::function<void()>& before_waiting);
  /// Any thread may call it.
  void MeasureLag();
  void NoteCommitted(const Positions& positions);
  /// An empty cause ends the stall.
  void SetStall(const std::string& cause);

  Source* source_;
  Sink* sink_;
  dead_letter::Outbox* outbox_;
  RunMonitor* monitor_;
  std::stop_token stop_;
  std::optional<std::chrono::milliseconds> timeout_;
  /// Of the commit in hand.
  std::chrono::steady_clock::time_point deadline_;
  std::optional<std::chrono::steady_clock::time_point> stalled_since_;
  std::chrono::steady_clock::time_point stall_logged_;
  /// By source and split. The monitor's lock guards it.
  std::map<std::pair<std::string, std::string>, std::int64_t> committed_offsets_;
};

}  // namespace weir
