#pragma once

#include <librdkafka/rdkafka.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "weir/format/record.h"

// What a consumer's messages mean: records, and the errors among them.

namespace weir::kafka {

inline std::optional<std::string_view> Bytes(const void* data, std::size_t size) {
  if (data == nullptr) return std::nullopt;
  return std::string_view(static_cast<const char*>(data), size);
}

/// Another thread wrote the messages, so a loop over them would wait for memory at each.
inline void PrefetchAhead(std::span<rd_kafka_message_t* const> messages, std::size_t index) {
  constexpr std::size_t kAhead = 12;
  if (index + kAhead >= messages.size()) return;
  // librdkafka keeps the timestamp and the epoch just behind.
  const auto* const message = reinterpret_cast<const char*>(messages[index + kAhead]);
  for (const int distance : {0, 64, 128, 192}) __builtin_prefetch(message + distance);
}

inline Record ToRecord(const rd_kafka_message_t& message) {
  Record record{.value = Bytes(message.payload, message.len),
                .key = Bytes(message.key, message.key_len),
                .offset = message.offset,
                .partition = message.partition,
                .leader_epoch = rd_kafka_message_leader_epoch(&message)};
  rd_kafka_timestamp_type_t type = RD_KAFKA_TIMESTAMP_NOT_AVAILABLE;
  const std::int64_t millis = rd_kafka_message_timestamp(&message, &type);
  if (type != RD_KAFKA_TIMESTAMP_NOT_AVAILABLE) {
    record.timestamp_millis = millis;
    record.timestamp_kind = type == RD_KAFKA_TIMESTAMP_LOG_APPEND_TIME
                                ? TimestampKind::kLogAppendTime
                                : TimestampKind::kCreateTime;
  }
  return record;
}

/// Whether librdkafka goes on after this error as if the batch were not there, or never gets by it.
inline bool MeansUnreadableBatch(rd_kafka_resp_err_t code) {
  return code == RD_KAFKA_RESP_ERR__BAD_MSG || code == RD_KAFKA_RESP_ERR__BAD_COMPRESSION ||
         code == RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED || code == RD_KAFKA_RESP_ERR_INVALID_MSG ||
         code == RD_KAFKA_RESP_ERR__CRIT_SYS_RESOURCE ||
         code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE;
}

/// Whether the error only says that a fetch failed, which librdkafka will send again.
inline bool IsRetried(rd_kafka_resp_err_t code) {
  const bool from_broker = code > 0 || code == RD_KAFKA_RESP_ERR_UNKNOWN;
  return from_broker && code != RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED &&
         !MeansUnreadableBatch(code);
}

}  // namespace weir::kafka
