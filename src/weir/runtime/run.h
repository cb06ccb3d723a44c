#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/result.h"
#include "weir/plan/plan.h"

namespace weir {

class Source;

/// What became of the records that were read.
struct Tally {
  /// All of them, bad records and tombstones too.
  std::int64_t records = 0;
  std::int64_t rows = 0;
  std::int64_t bad_records = 0;
  std::int64_t dead_letters = 0;
  std::int64_t tombstones = 0;
  /// Values that lost decimal places, and values that lost fractions of a second.
  std::int64_t rounded_values = 0;
  std::int64_t cut_times = 0;

  Tally& operator+=(const Tally& other);
};

/// Where a run stands in a partition or a bucket, which is named as in SplitLag.
struct SplitStatus {
  std::string source;
  std::string split;
  /// None is above the next.
  std::int64_t committed_offset = 0;
  std::int64_t read_offset = 0;
  std::int64_t end_offset = 0;
};

struct RunStatus {
  /// Empty until the target is known.
  std::string target;
  /// Empty if there is none.
  std::string dead_letter_target;
  Tally read;
  Tally committed;
  std::int64_t commits = 0;
  std::optional<std::chrono::steady_clock::time_point> last_commit;
  /// The same by the calendar.
  std::optional<std::int64_t> last_commit_millis;
  /// The target is replaced whole, so the only commit is the last.
  bool commits_once = false;
  bool has_ended = false;
  /// These three are as of the last RunMonitor::Measure().
  std::optional<std::int64_t> lag_records;
  std::optional<std::int64_t> lag_bytes;
  std::vector<SplitStatus> splits;
  /// What the run is waiting for; empty unless it is stalled.
  std::string stall;
  /// Why a worker cannot decode its chunk yet; the committer makes a stall of it.
  std::string decoding_outage;
};

/// A run's status, which the run updates and any thread may read.
class RunMonitor {
 public:
  [[nodiscard]] RunStatus status() const {
    const std::scoped_lock lock(mutex_);
    return status_;
  }

  template <typename Change>
  void Update(const Change& change) {
    const std::scoped_lock lock(mutex_);
    change(status_);
  }

  /// The status with the lag as it is now, whatever the run itself is waiting for.
  [[nodiscard]] RunStatus Measure() {
    const std::scoped_lock lock(gauge_mutex_);
    if (gauge_) gauge_();
    return status();
  }

  /// `gauge` updates the lag. Once this returns, the one before it is not in use.
  void SetGauge(std::function<void()> gauge) {
    const std::scoped_lock lock(gauge_mutex_);
    gauge_ = std::move(gauge);
  }

 private:
  mutable std::mutex mutex_;
  RunStatus status_;
  std::mutex gauge_mutex_;
  std::function<void()> gauge_;
};

struct RunOptions {
  /// Stop at the end offsets seen at the start.
  bool until_end = false;
  /// Asks the run to commit what it has, and return.
  std::stop_token stop;
  /// How many pipelines run side by side, and so share the machine.
  int pipelines = 1;
  /// Asked once the source and the target are found fit, before anything is read. If it says no,
  /// the run ends there.
  std::function<bool()> may_start;
  /// In a replay: opens the dead letters, which take the source's place.
  std::function<Result<std::unique_ptr<Source>>()> replayed;
};

/// Lands a pipeline's records until its input ends, it is asked to stop, or it fails and its
/// settings allow no retry.
Status RunPipeline(const Plan& plan, const RunOptions& options, RunMonitor& monitor);

}  // namespace weir
