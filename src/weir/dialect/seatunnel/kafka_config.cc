#include "weir/dialect/seatunnel/kafka_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/dialect/jaas.h"
#include "weir/document/regex.h"

namespace weir::seatunnel {
namespace {

using Pair = std::pair<std::string_view, std::string_view>;

// clang-format off
/// Both clients have these, or only librdkafka does.
constexpr auto kSame = std::to_array<std::string_view>({
    "batch.size", "client.dns.lookup", "client.id", "client.rack", "compression.type",
    "connections.max.idle.ms", "debug", "delivery.timeout.ms", "enable.metrics.push",
    "fetch.max.bytes", "fetch.min.bytes", "linger.ms", "metadata.max.age.ms",
    "reconnect.backoff.max.ms", "reconnect.backoff.ms", "retry.backoff.max.ms", "retry.backoff.ms",
    "sasl.password", "sasl.username", "security.protocol", "socket.connection.setup.timeout.ms",
    "ssl.key.password", "ssl.keystore.password", "transaction.timeout.ms"});

/// They tune a part of the Java client that weir lacks, or that weir sets for itself.
constexpr auto kWithoutEffect = std::to_array<std::string_view>({
    "auto.commit.interval.ms", "bootstrap.servers", "buffer.memory", "default.api.timeout.ms",
    "exclude.internal.topics", "group.id", "group.instance.id", "group.protocol",
    "heartbeat.interval.ms", "key.deserializer", "key.serializer", "max.block.ms",
    "max.in.flight.requests.per.connection", "max.poll.interval.ms", "max.poll.records",
    "metadata.max.idle.ms", "metric.reporters", "metrics.num.samples", "metrics.recording.level",
    "metrics.sample.window.ms", "partition.assignment.strategy", "retries", "session.timeout.ms",
    "socket.connection.setup.timeout.max.ms", "ssl.enabled.protocols", "ssl.keymanager.algorithm",
    "ssl.protocol", "ssl.trustmanager.algorithm", "ssl.truststore.password", "transactional.id",
    "value.deserializer", "value.serializer"});
// clang-format on

constexpr auto kRenamed = std::to_array<Pair>({
    {"fetch.max.wait.ms", "fetch.wait.max.ms"},
    {"max.partition.fetch.bytes", "fetch.message.max.bytes"},
    {"max.request.size", "message.max.bytes"},
    {"receive.buffer.bytes", "socket.receive.buffer.bytes"},
    {"send.buffer.bytes", "socket.send.buffer.bytes"},
    {"ssl.keystore.certificate.chain", "ssl.certificate.pem"},
    {"ssl.keystore.key", "ssl.key.pem"},
    {"ssl.truststore.certificates", "ssl.ca.pem"},
});

/// weir's guarantees need these values, which give no less than any other.
constexpr auto kFixed = std::to_array<Pair>({
    {"acks", "all"},
    {"allow.auto.create.topics", "false"},
    {"check.crcs", "true"},
    {"enable.auto.commit", "false"},
    {"enable.idempotence", "true"},
});

class Translator {
 public:
  Translator(Options& options, Side side)
      : reader_(options.reader()),
        block_(options["kafka.config"]),
        flat_(Flattened(block_)),
        given_(options.Map("kafka.config")),
        side_(side) {}

  KafkaConfig Translate() && {
    for (const auto& [name, value] : given_) {
      if (!TranslateSecurity(name, value) && !TranslateReading(name, value)) Sort(name, value);
    }
    return std::move(config_);
  }

 private:
  void Report(const std::string& name, Diagnostic diagnostic) {
    diagnostic.location = flat_[name].key_location;
    reader_.Blame(block_, std::move(diagnostic));
  }

  void Refuse(const std::string& name, std::string_view what, std::string hint) {
    Report(name, {.code = "not-supported",
                  .message = fmt::format("{} is not supported in 'kafka.config'", what),
                  .hint = std::move(hint)});
  }

  void WarnNoEffect(const std::string& name, std::string_view where) {
    Report(name, {.code = "no-effect",
                  .message = fmt::format("{} has no effect {}", Quoted(name), where),
                  .hint = "remove it",
                  .severity = Severity::kWarning});
  }

  void Sort(const std::string& name, const std::string& value) {
    const auto* renamed = std::ranges::find(kRenamed, name, &Pair::first);
    const auto* fixed = std::ranges::find(kFixed, name, &Pair::first);
    const bool times_requests = name == "request.timeout.ms";
    if (std::ranges::contains(kSame, name) || (times_requests && side_ == Side::kSink)) {
      config_.properties[name] = value;
    } else if (renamed != kRenamed.end()) {
      // The system's own buffer size is -1 in Java, and 0 in librdkafka.
      config_.properties[std::string(renamed->second)] =
          name.ends_with("buffer.bytes") && value == "-1" ? "0" : value;
    } else if (fixed != kFixed.end()) {
      if (Lowercase(value) == fixed->second || value == "-1") return;
      WarnNoEffect(name, fmt::format("in weir, where it is always '{}'", fixed->second));
    } else if (times_requests || std::ranges::contains(kWithoutEffect, name)) {
      WarnNoEffect(name, "on weir's Kafka client");
    } else {
      std::vector<std::string> known(kSame.begin(), kSame.end());
      known.insert(known.end(), kWithoutEffect.begin(), kWithoutEffect.end());
      for (const Pair& pair : kRenamed) known.emplace_back(pair.first);
      const std::string near = DidYouMean(name, known);
      Refuse(name, Quoted(name),
             near.empty() ? "docs/seatunnel-plugins.md lists the keys that weir takes" : near);
    }
  }

  /// These two return whether the key is one of theirs.
  bool TranslateReading(const std::string& name, const std::string& value) {
    const std::string word = Lowercase(value);
    if (name == "auto.offset.reset") {
      config_.resets_to_latest = word == "latest";
      if (word == "latest" || word == "earliest") return true;
      Refuse(name, fmt::format("{} = {}", name, Quoted(value)), "use earliest or latest");
    } else if (name == "isolation.level") {
      if (word == "read_committed") return true;
      Refuse(name, fmt::format("{} = {}", name, Quoted(value)),
             "weir reads committed records only");
    } else {
      return false;
    }
    return true;
  }

  bool TranslateSecurity(const std::string& name, const std::string& value) {
    if (name == "sasl.jaas.config") {
      TranslateLogin(name, value);
    } else if (name == "sasl.mechanism") {
      config_.properties[name] = value;
      if (value == "PLAIN" || value == "SCRAM-SHA-256" || value == "SCRAM-SHA-512") return true;
      Refuse(name, "the SASL mechanism " + Quoted(value),
             "use PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512");
    } else if (name == "ssl.endpoint.identification.algorithm") {
      config_.properties[name] = value.empty() ? "none" : Lowercase(value);
    } else if (name == "ssl.truststore.location" || name == "ssl.keystore.location") {
      TranslateStore(name, SettingsReader::Resolve(flat_[name], value));
    } else {
      return name == "ssl.truststore.type" || name == "ssl.keystore.type";
    }
    return true;
  }

  void TranslateLogin(const std::string& name, const std::string& entry) {
    static const Regex module(R"(\A\s*[\w.]*\.(?:Plain|Scram)LoginModule\s)");
    const Properties login = ReadJaasOptions(entry);
    if (!module.Matches(entry) || !login.contains("username") || !login.contains("password") ||
        login.contains("tokenauth")) {
      Refuse(name, "this 'sasl.jaas.config'",
             "give PlainLoginModule or ScramLoginModule, with a username and a password");
      return;
    }
    config_.properties["sasl.username"] = login.at("username");
    config_.properties["sasl.password"] = login.at("password");
  }

  void TranslateStore(const std::string& name, const std::string& path) {
    const bool is_trust = name == "ssl.truststore.location";
    const auto stated = given_.find(is_trust ? "ssl.truststore.type" : "ssl.keystore.type");
    const bool looks_pkcs12 = path.ends_with(".p12") || path.ends_with(".pfx");
    const std::string usual = looks_pkcs12 ? "PKCS12" : "JKS";
    const std::string type = stated == given_.end() ? usual : stated->second;
    if (Lowercase(type) == "pem" && is_trust) {
      config_.properties["ssl.ca.location"] = path;
    } else if (Lowercase(type) == "pem") {
      config_.properties["ssl.certificate.location"] = path;
      config_.properties["ssl.key.location"] = path;
    } else if (Lowercase(type) == "pkcs12" && !is_trust) {
      config_.properties[name] = path;
    } else {
      Refuse(name, fmt::format("a {} store of type {}", is_trust ? "trust" : "key", Quoted(type)),
             is_trust ? "export it with keytool -exportcert -rfc, and set ssl.truststore.type = PEM"
                      : "convert it, and set ssl.keystore.type to PEM or PKCS12");
    }
  }

  SettingsReader& reader_;
  const Node& block_;
  Node flat_;
  Properties given_;
  Side side_;
  KafkaConfig config_;
};

}  // namespace

KafkaConfig ReadKafkaConfig(Options& options, Side side) {
  return Translator(options, side).Translate();
}

}  // namespace weir::seatunnel
