#include "weir/connector/kafka/position_log.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "weir/base/text.h"
#include "weir/connector/kafka/config.h"
#include "weir/connector/kafka/walk.h"

namespace weir::kafka {
namespace {

constexpr const char* kTargetId = "target_topic_id";

/// No topic's name has a slash.
std::string KeyPrefix(const std::string& target) { return target + "/"; }

}  // namespace

Result<PositionLog> PositionLog::Make(const KafkaSinkSpec& spec) {
  KafkaSourceSpec reading = ReadingSpec(spec, std::string(kPositionsTopic));
  WEIR_ASSIGN(Cluster cluster, Cluster::Make(reading));
  return PositionLog(std::move(reading), spec.topic, std::move(cluster));
}

Result<bool> PositionLog::Inspect(const Patience& patience) const {
  WEIR_ASSIGN(const std::optional<Topic> topic, cluster_.Find(patience));
  if (!topic) return false;
  WEIR_ASSIGN(Properties settings, cluster_.Settings(patience));
  const std::string& policy = settings["cleanup.policy"];
  if (policy == "compact") return true;
  return Fail(
      ErrorKind::kExternal, "kafka-unfit-topic",
      fmt::format("{} has the cleanup.policy '{}', so it would forget where pipelines stand",
                  name(), Printable(policy)),
      "set its cleanup.policy to 'compact'");
}

Status PositionLog::Create(const Patience& patience) const {
  // Each start reads the topic, and only closed segments are compacted. The sizes are the smallest
  // segment and the largest message that hosted clusters commonly allow.
  const Properties settings = {{"cleanup.policy", "compact"},
                               {"max.message.bytes", "8388608"},
                               {"segment.bytes", "52428800"},
                               {"segment.ms", "86400000"}};
  WEIR_TRY(cluster_.Create(1, settings, patience));
  WEIR_TRY(Inspect(patience));
  return {};
}

Result<Standings> PositionLog::Read(const std::optional<Topic>& target,
                                    std::chrono::milliseconds wait,
                                    const Patience& patience) const {
  WEIR_ASSIGN(std::optional<Topic> topic, cluster_.Find(patience));
  if (!topic) return Standings();
  topic->partitions = 1;  // Only the first is used, so that adding others moves no key.
  WEIR_ASSIGN(const Extent extent, MeasureSettled(cluster_, *topic, wait, patience));
  WEIR_ASSIGN(const auto values, ReadValues(extent));

  Standings standings{.complete = extent.stable[0] >= extent.end[0]};
  for (const auto& [pipeline, value] : values) {
    const auto json = nlohmann::json::parse(value.text, nullptr, /*allow_exceptions=*/false);
    WEIR_ASSIGN(PositionRecord record, ReadPositionRecord(json, name()));
    const auto stored_id = json.find(kTargetId);
    // Brokers before Kafka 2.8 have no topic ids.
    const bool is_current = target && (stored_id == json.end() || *stored_id == target->id);
    (is_current ? standings.records : standings.outdated)[pipeline] = std::move(record);
    if (is_current) standings.sent_millis[pipeline] = value.sent_millis;
  }
  return standings;
}

Result<std::map<std::string, PositionLog::Value>> PositionLog::ReadValues(
    const Extent& extent) const {
  const std::string prefix = KeyPrefix(target_);
  std::map<std::string, Value> values;
  WEIR_ASSIGN(Walk walk, Walk::Make(spec_, extent));
  while (true) {
    WEIR_ASSIGN(const std::span<const Record> records, walk.Next());
    if (records.empty()) return values;
    for (const Record& record : records) {
      if (!record.key || !record.key->starts_with(prefix)) continue;
      const std::string pipeline(record.key->substr(prefix.size()));
      if (record.value) {
        values[pipeline] = {std::string(*record.value), record.timestamp_millis};
      } else {
        values.erase(pipeline);
      }
    }
  }
}

Status PositionLog::Send(Producer& producer, const Topic& target, const PositionRecord& record) {
  nlohmann::json json = ToJson(record);
  if (!target.id.empty()) json[kTargetId] = target.id;
  const std::string key = KeyPrefix(target.name) + record.pipeline;
  const std::string value = json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return producer.Send(std::string(kPositionsTopic), {.key = key, .value = value}, 0);
}

std::string PositionLog::name() const {
  return fmt::format("topic '{}' of {}", kPositionsTopic, cluster_.name());
}

}  // namespace weir::kafka
