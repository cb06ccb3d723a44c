#include "weir/export/flink/kafka_client.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "weir/base/text.h"
#include "weir/model/flink.h"
#include "weir/model/kafka_consumer.h"

namespace weir::flink {
namespace {

using NameTable = std::map<std::string_view, std::string_view>;

/// Where the connector's jar has Kafka's client.
constexpr std::string_view kPackage = "org.apache.flink.kafka.shaded.org.apache.kafka.common";

/// Java's names for the properties whose values mean the same there.
const NameTable& JavaNames() {
  static const NameTable names = {
      {"client.dns.lookup", "client.dns.lookup"},
      {"client.id", "client.id.prefix"},
      {"client.rack", "client.rack"},
      {"enable.metrics.push", "enable.metrics.push"},
      {"fetch.max.bytes", "fetch.max.bytes"},
      {"fetch.message.max.bytes", "max.partition.fetch.bytes"},
      {"fetch.min.bytes", "fetch.min.bytes"},
      {"fetch.wait.max.ms", "fetch.max.wait.ms"},
      {"max.partition.fetch.bytes", "max.partition.fetch.bytes"},
      {"metadata.max.age.ms", "metadata.max.age.ms"},
      {"reconnect.backoff.max.ms", "reconnect.backoff.max.ms"},
      {"reconnect.backoff.ms", "reconnect.backoff.ms"},
      {"retry.backoff.max.ms", "retry.backoff.max.ms"},
      {"retry.backoff.ms", "retry.backoff.ms"},
      {"socket.connection.setup.timeout.ms", "socket.connection.setup.timeout.ms"},
      {"socket.timeout.ms", "request.timeout.ms"},
      {"ssl.ca.location", "ssl.truststore.location"},
      {"ssl.ca.pem", "ssl.truststore.certificates"},
      {"ssl.certificate.pem", "ssl.keystore.certificate.chain"},
      {"ssl.key.password", "ssl.key.password"},
      {"ssl.key.pem", "ssl.keystore.key"},
  };
  return names;
}

/// The one value that each may have, in librdkafka's spelling. The job keeps to them unasked.
const Properties& FixedValues() {
  static const Properties values = [] {
    Properties fixed = FixedConsumerProperties();
    fixed.emplace("enable.ssl.certificate.verification", "true");
    return fixed;
  }();
  return values;
}

std::string Uppercase(std::string text) {
  for (char& c : text) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
  return text;
}

std::string InJaasQuotes(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

class Translator {
 public:
  Translator(const Pipeline& pipeline, Diagnostics& diagnostics)
      : given_(std::get<KafkaSourceSpec>(pipeline.source.connector).properties),
        secrets_(pipeline.flink->kafka_secrets),
        location_(pipeline.source.location),
        diagnostics_(diagnostics) {}

  Properties Run() && {
    for (const auto& [name, variable] : secrets_)
      given_[name] = fmt::format("${{env:{}}}", variable);
    TakeProtocol();
    TakeTls();
    while (!given_.empty()) TakeOther(std::string(given_.begin()->first));
    if (java_.contains("ssl.truststore.location") ||
        java_.contains("ssl.truststore.certificates")) {
      java_["ssl.truststore.type"] = "PEM";
    }
    if (java_.contains("ssl.keystore.key")) java_["ssl.keystore.type"] = "PEM";
    if (!variables_.empty()) {
      java_["config.providers"] = "env";
      java_["config.providers.env.class"] =
          fmt::format("{}.config.provider.EnvVarConfigProvider", kPackage);
      java_["config.providers.env.param.allowlist.pattern"] =
          fmt::format("{}", fmt::join(variables_, "|"));
    }
    return std::move(java_);
  }

 private:
  void Refuse(std::string_view name, std::string_view fault, std::string hint) {
    diagnostics_.AddError("not-supported", location_,
                          fmt::format("the Kafka property '{}' {}", Printable(name), fault),
                          std::move(hint));
  }

  void WarnNoEffect(std::string_view name, std::string_view where) {
    diagnostics_.AddWarning(
        "no-effect", location_,
        fmt::format("the Kafka property '{}' has no effect {}", Printable(name), where),
        "docs/flink.md lists the properties that the job is given");
  }

  /// Removes a property from those that are left, for the job to be given its value.
  std::string Take(const std::string& name) {
    const auto node = given_.extract(name);
    if (!node) return {};
    if (const auto secret = secrets_.find(name); secret != secrets_.end()) {
      variables_.insert(secret->second);
    }
    return node.mapped();
  }

  void TakeProtocol() {
    const std::string protocol = Uppercase(Take("security.protocol"));
    if (protocol == "SASL_PLAINTEXT" || protocol == "SASL_SSL") {
      TakeLogin();
    } else if (!protocol.empty() && protocol != "PLAINTEXT" && protocol != "SSL") {
      Refuse("security.protocol", fmt::format("cannot be '{}'", Printable(protocol)),
             "use PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL");
    }
    if (!protocol.empty()) java_["security.protocol"] = protocol;
    for (const char* name :
         {"sasl.mechanism", "sasl.mechanisms", "sasl.username", "sasl.password"}) {
      if (given_.erase(name) > 0) WarnNoEffect(name, "unless security.protocol has SASL");
    }
  }

  void TakeLogin() {
    std::string mechanism = Take("sasl.mechanism");
    if (given_.contains("sasl.mechanisms")) mechanism = Take("sasl.mechanisms");
    const std::string user = Take("sasl.username");
    const std::string password = Take("sasl.password");
    const bool is_scram = mechanism == "SCRAM-SHA-256" || mechanism == "SCRAM-SHA-512";
    if (!is_scram && mechanism != "PLAIN") {
      Refuse("sasl.mechanism",
             fmt::format("is {}, which is not supported on Flink",
                         mechanism.empty() ? "GSSAPI by default" : Printable(mechanism)),
             "use PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512");
    } else if (user.empty() || password.empty()) {
      Refuse("sasl.mechanism", "needs 'sasl.username' and 'sasl.password'", "set both");
    } else if (user.find_first_of("\r\n") != std::string::npos) {
      Refuse("sasl.username", "has a line break", "remove it");
    }
    java_["sasl.mechanism"] = mechanism;
    java_["sasl.jaas.config"] =
        fmt::format("{}.security.{} required username={} password={};", kPackage,
                    is_scram ? "scram.ScramLoginModule" : "plain.PlainLoginModule",
                    InJaasQuotes(user), InJaasQuotes(password));
  }

  void TakeTls() {
    const std::string host_check = "ssl.endpoint.identification.algorithm";
    if (given_.contains(host_check)) {
      java_[host_check] = Lowercase(Take(host_check)) == "none" ? "" : "https";
    }
    const auto authorities = given_.find("ssl.ca.location");
    if (authorities == given_.end()) return;
    if (authorities->second == "probe") {
      given_.erase(authorities);
    } else if (given_.contains("ssl.ca.pem")) {
      Refuse("ssl.ca.location", "cannot go with 'ssl.ca.pem' on Flink", "remove one of them");
    } else {
      diagnostics_.AddWarning("flink-differs", location_,
                              "the Kafka property 'ssl.ca.location' must name one PEM file that "
                              "is on each of Flink's machines",
                              "put the file in the image, or its text in 'ssl.ca.pem'");
    }
  }

  void TakeOther(const std::string& name) {
    if (const auto java = JavaNames().find(name); java != JavaNames().end()) {
      java_[std::string(java->second)] = Take(name);
      return;
    }
    const std::string value = Lowercase(given_.extract(name).mapped());
    if (const auto fixed = FixedValues().find(name); fixed != FixedValues().end()) {
      if (value == fixed->second) return;
      Refuse(name, fmt::format("can only be '{}' on Flink", fixed->second), "remove it");
    } else if (name == "bootstrap.servers" || name == "metadata.broker.list" ||
               name == "group.id") {
      Refuse(name, "cannot be set",
             "use 'bootstrapServers' and 'groupId' of parameters.flink.source");
    } else if (name == "plugin.library.paths") {
      // The hand-over's own client would load it, on the machine that has the cluster's keys.
      Refuse(name, "is not supported on Flink", "remove it");
    } else if (name == "ssl.certificate.location" || name == "ssl.key.location") {
      Refuse(name, "is not supported on Flink",
             "use 'ssl.certificate.pem', and 'ssl.key.pem' from a variable");
    } else if (name.contains("ssl.") || name.contains("sasl.")) {
      Refuse(name, "is not supported on Flink",
             "remove it; docs/flink.md lists the properties that the job is given");
    } else {
      WarnNoEffect(name, "on Flink");
    }
  }

  Properties given_;
  const SecretVariables& secrets_;
  const Location& location_;
  Diagnostics& diagnostics_;
  Properties java_;
  std::set<std::string> variables_;
};

}  // namespace

Properties TranslateKafkaProperties(const Pipeline& pipeline, Diagnostics& diagnostics) {
  return Translator(pipeline, diagnostics).Run();
}

}  // namespace weir::flink
