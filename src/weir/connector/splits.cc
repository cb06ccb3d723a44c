#include "weir/connector/splits.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace weir {

std::string BucketName(std::string_view partition, std::int32_t bucket) {
  return fmt::format("{}{}{}", partition, partition.empty() ? "" : "/", bucket);
}

std::vector<SplitLag> SplitsOf(const Positions& positions) {
  std::vector<SplitLag> splits;
  for (const TopicPosition& topic : positions.topics) {
    for (const auto& [partition, position] : topic.partitions) {
      splits.emplace_back(topic.topic, fmt::to_string(partition), position.next_offset);
    }
  }
  for (const FlussPosition& table : positions.fluss_tables) {
    const std::string name = fmt::format("{}.{}", table.database, table.table);
    for (const auto& [id, partition] : table.partitions) {
      for (const auto& [bucket, next_offset] : partition.next_offsets) {
        splits.emplace_back(name, BucketName(partition.name, bucket), next_offset);
      }
    }
  }
  return splits;
}

SourceHealth SumLag(std::vector<SplitLag> splits) {
  std::int64_t lag = 0;
  for (SplitLag& split : splits) {
    split.end_offset = std::max(split.end_offset, split.next_offset);
    lag += split.end_offset - split.next_offset;
  }
  return {.lag_records = lag, .splits = std::move(splits)};
}

}  // namespace weir
