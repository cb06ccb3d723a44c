#include "weir/connector/kafka/progress.h"

#include <utility>

#include "weir/connector/kafka/continuity.h"
#include "weir/connector/kafka/lag.h"

namespace weir::kafka {

void Progress::Begin(TopicPosition position, Offsets ends, bool bounded) {
  const std::scoped_lock lock(mutex_);
  position_ = std::move(position);
  ends_ = std::move(ends);
  bounded_ = bounded;
}

TopicPosition Progress::position() const {
  const std::scoped_lock lock(mutex_);
  return position_;
}

void Progress::Advance(const PartitionPositions& moves) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [partition, to] : moves) {
    if (to.next_offset > PositionOf(position_, partition).next_offset) {
      position_.partitions[partition] = to;
    }
  }
}

std::int32_t Progress::partitions() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<std::int32_t>(ends_.size());
}

std::optional<std::int64_t> Progress::bound(std::int32_t partition) const {
  const std::scoped_lock lock(mutex_);
  return bounded_ ? std::optional(ends_[partition]) : std::nullopt;
}

std::int32_t Progress::ObserveEnds(const Offsets& ends) {
  const std::scoped_lock lock(mutex_);
  if (bounded_ || ends.size() < ends_.size()) return 0;
  const auto added = static_cast<std::int32_t>(ends.size() - ends_.size());
  ends_ = ends;
  return added;
}

void Progress::SetOutage(std::string outage) {
  const std::scoped_lock lock(mutex_);
  outage_ = std::move(outage);
}

void Progress::NoteFailedFetch(std::string outage) {
  constexpr std::chrono::seconds kMemory(3);
  const std::scoped_lock lock(mutex_);
  failed_fetch_ = std::move(outage);
  failed_fetch_expiry_ = std::chrono::steady_clock::now() + kMemory;
}

SourceHealth Progress::health() const {
  const std::scoped_lock lock(mutex_);
  SourceHealth health = ends_.empty() ? SourceHealth() : LagBehind(position_, ends_);
  health.outage = outage_;
  if (outage_.empty() && std::chrono::steady_clock::now() < failed_fetch_expiry_) {
    health.outage = failed_fetch_;
  }
  return health;
}

void Progress::Abort(Error error) {
  const std::scoped_lock lock(mutex_);
  status_ = std::unexpected(std::move(error));
}

Status Progress::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

}  // namespace weir::kafka
