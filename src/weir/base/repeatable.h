#pragma once

#include <chrono>
#include <cstdint>
#include <random>

namespace weir {

/// While one lives, its thread does the same in every run, so that a simulation can be replayed:
/// RandomBits() follows the seed, NowMillis() counts its calls, a Backoff does not pause, and
/// transfers do not overlap.
class Repeatable {
 public:
  explicit Repeatable(std::uint64_t seed);
  Repeatable(const Repeatable&) = delete;
  Repeatable& operator=(const Repeatable&) = delete;
  ~Repeatable();

  /// That of this thread; null outside a simulation.
  static Repeatable* Current();

  std::uint64_t NextBits() { return random_(); }
  std::int64_t NextMillis() { return ++millis_; }
  void PassTime(std::chrono::milliseconds time) { millis_ += time.count(); }

 private:
  std::mt19937_64 random_;
  std::int64_t millis_ = 1'700'000'000'000;
};

}  // namespace weir
