#include "weir/connector/kafka/lag.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

#include "weir/connector/kafka/continuity.h"
#include "weir/connector/kafka/walk.h"
#include "weir/connector/splits.h"

namespace weir::kafka {
namespace {

/// The offset after the last record of each partition that has one in `extent`.
Result<SomeOffsets> FindLastRecords(const KafkaSourceSpec& spec, const Extent& extent) {
  SomeOffsets found;
  WEIR_ASSIGN(Walk walk, Walk::Make(spec, extent));
  while (true) {
    WEIR_ASSIGN(const std::span<const Record> records, walk.Next());
    if (records.empty()) return found;
    for (const Record& record : records) found[record.partition] = record.offset + 1;
  }
}

}  // namespace

SourceHealth LagBehind(const TopicPosition& position, const Offsets& ends) {
  std::vector<SplitLag> splits;
  splits.reserve(ends.size());
  for (std::int32_t partition = 0; partition < std::ssize(ends); ++partition) {
    splits.emplace_back(position.topic, fmt::to_string(partition),
                        PositionOf(position, partition).next_offset, ends[partition]);
  }
  return SumLag(std::move(splits));
}

Offsets EndsOfRecords(const KafkaSourceSpec& spec, const TopicPosition& position, Offsets ends) {
  constexpr std::int64_t kGrowth = 8;
  const Patience patience(std::chrono::seconds(5));
  // Nothing below these needs reading.
  Offsets floors;
  for (std::int32_t partition = 0; partition < std::ssize(ends); ++partition) {
    floors.push_back(std::min(PositionOf(position, partition).next_offset, ends[partition]));
  }
  for (std::int64_t length = 2; floors != ends && !patience.exhausted(); length *= kGrowth) {
    Extent tail{.first = floors, .stable = ends};
    for (std::size_t i = 0; i < ends.size(); ++i) {
      tail.first[i] = std::max(floors[i], ends[i] - length);
    }
    const Result<SomeOffsets> found = FindLastRecords(spec, tail);
    if (!found) break;
    ends = tail.first;
    for (const auto& [partition, end] : *found) floors[partition] = ends[partition] = end;
  }
  return ends;
}

}  // namespace weir::kafka
