#include "weir/connector/fluss/source_progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/connector/splits.h"

namespace weir::fluss {

SourceHealth LagBehind(const Table& table, std::span<const Split> splits) {
  const std::string name = fmt::format("{}.{}", table.database, table.name);
  std::vector<SplitLag> lags;
  for (const Split& split : splits) {
    if (split.dropped) continue;
    lags.emplace_back(name, BucketName(split.partition, split.bucket.number), split.next,
                      split.end);
  }
  return SumLag(std::move(lags));
}

void ReadProgress::Begin(const Table& table, std::span<const Split> splits,
                         const SourceOptions& options) {
  const std::scoped_lock lock(mutex_);
  table_ = table;
  options_ = options;
  for (const Split& split : splits) Assign(split);
}

void ReadProgress::Assign(const Split& split) {
  splits_[split.bucket] = {.split = split, .reader = next_reader_};
  next_reader_ = (next_reader_ + 1) % options_.readers;
}

bool ReadProgress::HasPartition(std::int64_t id) const {
  const auto first = splits_.lower_bound({.partition_id = id});
  return first != splits_.end() && first->first.partition_id == id;
}

std::vector<Split> ReadProgress::splits() const {
  const std::scoped_lock lock(mutex_);
  return std::views::values(splits_) | std::views::transform(&Assigned::split) |
         std::ranges::to<std::vector>();
}

std::vector<Split> ReadProgress::SplitsOf(int reader) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Split> own;
  for (const Assigned& assigned : std::views::values(splits_)) {
    if (assigned.reader == reader) own.push_back(assigned.split);
  }
  return own;
}

void ReadProgress::Advance(const BucketOffsets& moves) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [bucket, next] : moves) {
    if (const auto found = splits_.find(bucket); found != splits_.end()) {
      found->second.split.next = std::max(found->second.split.next, next);
    }
  }
}

void ReadProgress::Forget(Bucket bucket) {
  const std::scoped_lock lock(mutex_);
  const auto forgotten = splits_.extract(bucket);
  if (forgotten && !HasPartition(bucket.partition_id)) {
    WarnOfDroppedPartition(table_, forgotten.mapped().split.partition);
  }
}

void ReadProgress::ObservePartitions(std::span<const Partition> partitions) {
  const auto ids = partitions | std::views::transform(&Partition::id) | std::ranges::to<std::set>();
  const std::scoped_lock lock(mutex_);
  for (auto& [bucket, assigned] : splits_)
    assigned.split.dropped |= !ids.contains(bucket.partition_id);
  for (const Partition& partition : partitions) {
    if (options_.until_end || HasPartition(partition.id)) continue;
    for (std::int32_t number = 0; number < table_.bucket_count; ++number) {
      Assign({.bucket = {partition.id, number}, .partition = partition.name});
    }
    Log(LogLevel::kInfo, fmt::format("{} has the new partition {}, read from its beginning",
                                     Describe(table_), Printable(partition.name)));
  }
}

void ReadProgress::ObserveEnds(const BucketOffsets& ends) {
  const std::scoped_lock lock(mutex_);
  if (options_.until_end) return;
  for (const auto& [bucket, end] : ends) {
    if (const auto found = splits_.find(bucket); found != splits_.end()) {
      found->second.split.end = end;
    }
  }
}

void ReadProgress::SetTrouble(int reader, std::optional<Trouble> trouble) {
  const std::scoped_lock lock(mutex_);
  troubles_.erase(reader);
  if (trouble) troubles_.emplace(reader, *std::move(trouble));
}

SourceHealth ReadProgress::health() const {
  // Long enough for a change of leader to pass without an alarm.
  constexpr std::chrono::seconds kOutageAfter(3);
  const std::vector<Split> now = splits();
  const std::scoped_lock lock(mutex_);
  SourceHealth health = LagBehind(table_, now);
  for (const Trouble& trouble : std::views::values(troubles_)) {
    if (std::chrono::steady_clock::now() - trouble.since >= kOutageAfter)
      health.outage = trouble.cause;
  }
  return health;
}

void ReadProgress::Abort(Error error) {
  const std::scoped_lock lock(mutex_);
  status_ = std::unexpected(std::move(error));
}

Status ReadProgress::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

}  // namespace weir::fluss
