#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/connector/fluss/source_splits.h"
#include "weir/connector/source.h"

namespace weir::fluss {

using BucketOffsets = std::map<Bucket, std::int64_t>;

/// Calls that have failed ever since some moment.
struct Trouble {
  std::chrono::steady_clock::time_point since;
  std::string cause;
};

/// Passes over the splits that were dropped.
SourceHealth LagBehind(const Table& table, std::span<const Split> splits);

/// What a run's readers, its watcher and its committer know in common. Any thread may use it.
class ReadProgress {
 public:
  /// Stands for the watcher where a reader's index is asked for.
  static constexpr int kWatcher = -1;

  /// A run `until_end` gains no splits, and their ends stay as they are.
  void Begin(const Table& table, std::span<const Split> splits, const SourceOptions& options);

  /// With `next` after what was accepted.
  [[nodiscard]] std::vector<Split> splits() const;
  [[nodiscard]] std::vector<Split> SplitsOf(int reader) const;

  void Advance(const BucketOffsets& moves);
  /// All that was read of a dropped split has been accepted.
  void Forget(Bucket bucket);

  void ObservePartitions(std::span<const Partition> partitions);
  void ObserveEnds(const BucketOffsets& ends);

  void SetTrouble(int reader, std::optional<Trouble> trouble);
  [[nodiscard]] SourceHealth health() const;

  /// Ends the run: from now on, status() fails.
  void Abort(Error error);
  [[nodiscard]] Status status() const;

 private:
  struct Assigned {
    Split split;
    int reader = 0;
  };

  void Assign(const Split& split);
  [[nodiscard]] bool HasPartition(std::int64_t id) const;

  mutable std::mutex mutex_;
  Table table_;
  SourceOptions options_;
  std::map<Bucket, Assigned> splits_;
  int next_reader_ = 0;
  std::map<int, Trouble> troubles_;
  Status status_;
};

}  // namespace weir::fluss
