#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace weir {

/// A logical type that Kafka Connect or Debezium names, in any format.
struct ConnectName {
  enum class Meaning : std::uint8_t {
    kDecimal,
    kVariableDecimal,
    kDays,
    kDateText,
    kTime,
    kTimestamp,
    kLocalTimestamp,
    kTimestampText,
    kJsonText,
    kUuid,
  };

  std::string_view name;
  Meaning meaning;
  /// Of a time or a timestamp that is a count: the digits after the second.
  int digits = 0;
};

inline constexpr std::string_view kConnectDecimal = "org.apache.kafka.connect.data.Decimal";

/// Connect's own come first.
inline constexpr auto kConnectNames = [] {
  using enum ConnectName::Meaning;
  return std::to_array<ConnectName>({
      {kConnectDecimal, kDecimal},
      {"org.apache.kafka.connect.data.Date", kDays},
      {"org.apache.kafka.connect.data.Time", kTime, 3},
      {"org.apache.kafka.connect.data.Timestamp", kTimestamp, 3},
      {"io.debezium.time.Date", kDays},
      {"io.debezium.time.IsoDate", kDateText},
      {"io.debezium.time.Time", kTime, 3},
      {"io.debezium.time.MicroTime", kTime, 6},
      {"io.debezium.time.NanoTime", kTime, 9},
      {"io.debezium.time.Timestamp", kLocalTimestamp, 3},
      {"io.debezium.time.MicroTimestamp", kLocalTimestamp, 6},
      {"io.debezium.time.NanoTimestamp", kLocalTimestamp, 9},
      {"io.debezium.time.ZonedTimestamp", kTimestampText},
      {"io.debezium.data.VariableScaleDecimal", kVariableDecimal},
      {"io.debezium.data.Json", kJsonText},
      {"io.debezium.data.Uuid", kUuid},
  });
}();

/// Null if there is none of that name.
inline const ConnectName* FindConnectName(std::string_view name) {
  const auto* const found = std::ranges::find(kConnectNames, name, &ConnectName::name);
  return found == kConnectNames.end() ? nullptr : found;
}

}  // namespace weir
