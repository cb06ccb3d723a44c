#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <vector>

#include "weir/base/result.h"
#include "weir/runtime/worker.h"

namespace weir {

/// The workers' threads, and the barrier at which they meet the committer.
class Crew {
 public:
  /// They start at once.
  explicit Crew(std::vector<std::unique_ptr<Worker>> workers);
  /// Ends the threads. What was not collected is discarded.
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  /// Returns early if `stop` is requested, or over() or wants_commit() becomes true.
  void WaitUntil(std::chrono::steady_clock::time_point deadline, const std::stop_token& stop);

  /// Every worker has read to its end, or one has met a reason to stop.
  [[nodiscard]] bool over() const;
  /// A worker has staged all that it may, and waits for the next Pause().
  [[nodiscard]] bool wants_commit() const;

  /// Has each worker finish its chunk, seal, and wait for Resume().
  void Pause();
  void Resume();

  /// While paused: the rows of every record that was accepted since the last collection.
  [[nodiscard]] Result<Harvest> Collect();
  /// While paused: why the run must end after the next commit.
  [[nodiscard]] std::optional<Error> stop_reason() const;

 private:
  enum class Order : std::uint8_t { kWork, kPause, kEnd };

  /// Delegated to, so that the destructor ends the first threads if a later one cannot start.
  Crew() = default;

  void Run(Worker& worker);
  [[nodiscard]] Status Work(Worker& worker);
  /// A worker that is full waits for another than kWork.
  [[nodiscard]] Order NextOrder(const Worker& worker);
  [[nodiscard]] bool Over() const { return ended_ == workers_.size() || failure_ || stop_reason_; }

  std::vector<std::unique_ptr<Worker>> workers_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Order order_ = Order::kWork;
  std::size_t paused_ = 0;
  std::size_t ended_ = 0;
  bool wants_commit_ = false;
  std::optional<Error> failure_;
  std::optional<Error> stop_reason_;
  std::vector<std::jthread> threads_;
};

}  // namespace weir
