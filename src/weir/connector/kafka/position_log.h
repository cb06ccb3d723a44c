#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "weir/base/result.h"
#include "weir/connector/kafka/cluster.h"
#include "weir/connector/kafka/producer.h"
#include "weir/model/position_record.h"

namespace weir::kafka {

inline constexpr std::string_view kPositionsTopic = "_weir_positions";

/// The latest position record of each pipeline that writes to one target topic.
struct Standings {
  /// By pipeline id.
  std::map<std::string, PositionRecord> records;
  /// When each of those was sent.
  std::map<std::string, std::int64_t> sent_millis;
  /// The records of an earlier topic that had the target's name.
  std::map<std::string, PositionRecord> outdated;
  /// If not, an open transaction hides the end of the log, where later records may be.
  bool complete = true;
};

/// The compacted topic that holds the position records of all Kafka sinks of a cluster. Its
/// messages are a stored format, described in docs/position-record.md.
class PositionLog {
 public:
  static Result<PositionLog> Make(const KafkaSinkSpec& spec);

  /// Whether the topic exists. Fails if it could lose records.
  Result<bool> Inspect(const Patience& patience) const;
  Status Create(const Patience& patience) const;

  /// Waits up to `wait` for open transactions. `target` is absent if there is no such topic now.
  Result<Standings> Read(const std::optional<Topic>& target, std::chrono::milliseconds wait,
                         const Patience& patience) const;
  /// Within the producer's transaction.
  static Status Send(Producer& producer, const Topic& target, const PositionRecord& record);

  /// "topic '_weir_positions' of Kafka at host:9092", for messages.
  [[nodiscard]] std::string name() const;

 private:
  struct Value {
    std::string text;
    std::int64_t sent_millis = 0;
  };

  PositionLog(KafkaSourceSpec spec, std::string target, Cluster cluster)
      : spec_(std::move(spec)), target_(std::move(target)), cluster_(std::move(cluster)) {}

  /// The last value of each of the target's keys, by pipeline id.
  Result<std::map<std::string, Value>> ReadValues(const Extent& extent) const;

  KafkaSourceSpec spec_;
  std::string target_;
  Cluster cluster_;
};

}  // namespace weir::kafka
