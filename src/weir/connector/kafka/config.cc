#include "weir/connector/kafka/config.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/connector/source.h"
#include "weir/model/kafka_consumer.h"

namespace weir::kafka {
namespace {

struct ReservedProperty {
  std::string_view name;
  std::string_view hint;
};

constexpr std::string_view kRemoveIt = "remove it";
constexpr std::string_view kUseBootstrapServers = "name the brokers as the bootstrap servers";

/// Those that have a setting of their own, or would take the client out of weir's hands.
constexpr std::array kReserved = std::to_array<ReservedProperty>({
    {.name = "bootstrap.servers", .hint = kUseBootstrapServers},
    {.name = "metadata.broker.list", .hint = kUseBootstrapServers},
    {.name = "group.id", .hint = "name the group in kafka.group_id"},
    {.name = "api.version.request", .hint = kRemoveIt},
    {.name = "enabled_events", .hint = kRemoveIt},
    {.name = "log.queue", .hint = kRemoveIt},
    {.name = "offset.store.method", .hint = kRemoveIt},
    {.name = "topic.blacklist", .hint = kRemoveIt},
});

/// librdkafka also takes a topic's properties with a prefix, and some under an older name.
std::string CanonicalName(std::string_view name) {
  constexpr std::string_view kPrefix = "topic.";
  if (name.starts_with(kPrefix) && name != "topic.blacklist") name.remove_prefix(kPrefix.size());
  if (name == "request.required.acks") return "acks";
  return std::string(name == "auto.commit.enable" ? "enable.auto.commit" : name);
}

/// From the table that librdkafka prints, which is its only full list. A `role` of "C" or "P" gives
/// only those of a consumer or of a producer.
std::vector<std::string> KnownProperties(std::string_view role = {}) {
  char* table = nullptr;
  std::size_t size = 0;
  std::FILE* stream = open_memstream(&table, &size);
  if (stream == nullptr) return {};
  rd_kafka_conf_properties_show(stream);
  const bool complete = std::fclose(stream) == 0;
  const Handle<char, std::free> owner(table);
  if (!complete) return {};
  std::vector<std::string> names;
  for (const std::string_view row : Split({table, size}, '\n')) {
    const std::vector<std::string_view> cells = Split(row, '|');
    if (cells.size() > 1 && (role.empty() || Trim(cells[1]) == role)) {
      names.emplace_back(Trim(cells[0]));
    }
  }
  return names;
}

/// A client warns of each property that is for the other role.
Properties WithoutRole(Properties properties, std::string_view role) {
  const std::vector<std::string> names = KnownProperties(role);
  std::erase_if(properties, [&](const auto& property) {
    return std::ranges::contains(names, CanonicalName(property.first));
  });
  return properties;
}

std::unexpected<Error> BadProperty(std::string_view name, std::string_view fault,
                                   std::string_view hint) {
  return Fail(ErrorKind::kInvalid, "kafka-property",
              fmt::format("the Kafka property '{}' {}", Printable(name), fault), std::string(hint));
}

Status Set(rd_kafka_conf_t* conf, const std::string& name, const std::string& value) {
  constexpr std::string_view kSeeManual =
      "properties go by the names and values in librdkafka's CONFIGURATION.md";
  std::array<char, 512> reason{};
  const auto outcome =
      rd_kafka_conf_set(conf, name.c_str(), value.c_str(), reason.data(), reason.size());
  if (outcome == RD_KAFKA_CONF_OK) return {};
  if (outcome != RD_KAFKA_CONF_UNKNOWN) {
    return BadProperty(name, "is refused: " + Printable(reason.data()), kSeeManual);
  }
  const std::string suggestion = DidYouMean(name, KnownProperties());
  return BadProperty(name, "is unknown", suggestion.empty() ? kSeeManual : suggestion);
}

Status SetAll(rd_kafka_conf_t* conf, const Properties& properties) {
  for (const auto& [name, value] : properties) WEIR_TRY(Set(conf, name, value));
  return {};
}

Status SetFromUser(rd_kafka_conf_t* conf, const std::string& name, const std::string& value,
                   const Properties& fixed) {
  if (NamesSecret(name)) RegisterSecret(value);
  const std::string canonical = CanonicalName(name);
  if (const auto* reserved = std::ranges::find(kReserved, canonical, &ReservedProperty::name);
      reserved != kReserved.end()) {
    return BadProperty(name, "cannot be set", reserved->hint);
  }
  const auto ours = fixed.find(canonical);
  if (ours == fixed.end()) return Set(conf, name, value);
  if (Lowercase(value) == ours->second || (canonical == "acks" && value == "-1")) return {};
  return BadProperty(
      name, fmt::format("cannot be changed: weir's guarantees need it to be '{}'", ours->second),
      canonical == "auto.offset.reset" ? "remove it, and say where to begin with --start"
                                       : kRemoveIt);
}

bool NamesCertificateAuthorities(const Properties& properties) {
  // NOLINTBEGIN(concurrency-mt-unsafe): nothing in weir changes the environment.
  return properties.contains("ssl.ca.pem") || std::getenv("SSL_CERT_FILE") != nullptr ||
         std::getenv("SSL_CERT_DIR") != nullptr;
  // NOLINTEND(concurrency-mt-unsafe)
}

Properties SharedDefaults(const ClientConfig& config) {
  Properties defaults = {
      {"bootstrap.servers", config.bootstrap_servers},
      {"client.id", "weir"},
      {"enable.metrics.push", "false"},
      {"log.thread.name", "false"},
      {"reconnect.backoff.max.ms", "2000"},
      {"socket.keepalive.enable", "true"},
  };
  // OpenSSL by itself looks where it was built, which need not be where this system keeps them.
  if (!NamesCertificateAuthorities(config.properties)) defaults["ssl.ca.location"] = "probe";
  return defaults;
}

ClientConfig SourceConfig(const KafkaSourceSpec& spec, Properties defaults) {
  return {.bootstrap_servers = spec.bootstrap_servers,
          .properties = spec.properties,
          .defaults = std::move(defaults),
          .fixed = FixedConsumerProperties()};
}

/// librdkafka refuses a fetch size below `message.max.bytes`.
std::int64_t SmallestFetch(const Properties& properties) {
  const auto given = properties.find("message.max.bytes");
  return given == properties.end() ? kMiB : ParseInt64(given->second).value_or(kMiB);
}

}  // namespace

ClientConfig InquiryConfig(const KafkaSourceSpec& spec) {
  // Giving up on a broker that hangs lets the next question go to another.
  Properties defaults = {{"socket.timeout.ms", "10000"},
                         {"socket.connection.setup.timeout.ms", "10000"}};
  // It never joins. But without a group of its own, librdkafka crashes when it asks for a group's
  // offsets and hears that the coordinator has moved.
  if (!spec.group_id.empty()) defaults["group.id"] = spec.group_id;
  return SourceConfig(spec, std::move(defaults));
}

ClientConfig ConsumerConfig(const KafkaSourceSpec& spec, std::int64_t buffer_bytes) {
  // A quarter of the buffer is for the queue's values, and one for what librdkafka keeps beside
  // each record. The rest is for the fetch that arrives when the queue is nearly full, once
  // unpacked.
  constexpr std::int64_t kBytesBesideRecord = 320;
  const std::int64_t buffer = std::clamp(buffer_bytes, kMiB, kGiB);
  const std::string fetch_bytes =
      std::to_string(std::max(buffer / 16, SmallestFetch(spec.properties)));
  return SourceConfig(
      spec, {
                {"queued.max.messages.kbytes", std::to_string(buffer / 4 / kKiB)},
                {"queued.min.messages", std::to_string(buffer / 4 / kBytesBesideRecord)},
                {"fetch.max.bytes", fetch_bytes},
                {"fetch.message.max.bytes", fetch_bytes},
                {"receive.message.max.bytes", std::to_string(2 * kMaxRecordBytes)},
                // The default pause at a full queue is a second; a worker empties it in far less.
                {"fetch.queue.backoff.ms", "5"},
                // A fetch that waits on idle partitions holds up the broker's busy ones.
                {"fetch.wait.max.ms", "100"},
                {"socket.timeout.ms", "30000"},
            });
}

KafkaSourceSpec ReadingSpec(const KafkaSinkSpec& spec, std::string topic) {
  return {.bootstrap_servers = spec.bootstrap_servers,
          .topic = std::move(topic),
          .properties = WithoutRole(spec.properties, "P")};
}

ClientConfig ProducerConfig(const KafkaSinkSpec& spec, std::string transactional_id,
                            std::int64_t batch_limit) {
  constexpr std::int64_t kUsualBatch = 1'000'000;
  return {
      .bootstrap_servers = spec.bootstrap_servers,
      .properties = WithoutRole(spec.properties, "C"),
      .defaults =
          {
              {"batch.size", std::to_string(std::clamp<std::int64_t>(batch_limit, 1, kUsualBatch))},
              // The topic judges a record's size, but a broker hangs up on 100 MiB.
              {"message.max.bytes", "100000000"},
              {"partitioner", "murmur2_random"},
              {"transaction.timeout.ms", "600000"},
          },
      .fixed = {
          {"acks", "all"},
          {"allow.auto.create.topics", "false"},
          {"delivery.report.only.error", "false"},
          {"enable.idempotence", "true"},
          {"transactional.id", std::move(transactional_id)},
      }};
}

Result<ConfHandle> MakeConf(const ClientConfig& config) {
  ConfHandle conf(rd_kafka_conf_new());
  WEIR_TRY(SetAll(conf.get(), SharedDefaults(config)));
  WEIR_TRY(SetAll(conf.get(), config.defaults));
  WEIR_TRY(SetAll(conf.get(), config.fixed));
  for (const auto& [name, value] : config.properties) {
    WEIR_TRY(SetFromUser(conf.get(), name, value, config.fixed));
  }
  return conf;
}

}  // namespace weir::kafka
