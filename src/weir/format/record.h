#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "weir/base/limits.h"

namespace weir {

struct RecordHeader {
  std::string_view key;
  std::optional<std::string_view> value;
};

enum class TimestampKind : std::uint8_t { kNone, kCreateTime, kLogAppendTime };

/// Kafka's own names, which Flink lands too.
constexpr std::string_view Name(TimestampKind kind) {
  switch (kind) {
    case TimestampKind::kNone: return "NoTimestampType";
    case TimestampKind::kCreateTime: return "CreateTime";
    case TimestampKind::kLogAppendTime: return "LogAppendTime";
  }
  std::unreachable();
}

/// A record as its source holds it. The source owns the bytes, which need no padding.
struct Record {
  /// Absent in a tombstone.
  std::optional<std::string_view> value;
  std::optional<std::string_view> key;
  std::int64_t offset = 0;
  std::int64_t timestamp_millis = 0;
  std::int32_t partition = 0;
  /// Negative if unknown.
  std::int32_t leader_epoch = -1;
  TimestampKind timestamp_kind = TimestampKind::kNone;
  /// A source may leave them out if no column reads them.
  std::span<const RecordHeader> headers;
  /// What its file says before the records: an Avro container's schema, or a CSV header.
  std::string_view writer_schema;
};

}  // namespace weir
