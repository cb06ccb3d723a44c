#include "weir/dialect/fluss_settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/base/host_port.h"
#include "weir/base/text.h"
#include "weir/dialect/fluss_units.h"
#include "weir/dialect/jaas.h"
#include "weir/document/find_secrets.h"
#include "weir/document/regex.h"

namespace weir {
namespace {

using std::chrono::milliseconds;

constexpr std::string_view kProtocol = "client.security.protocol";
constexpr std::string_view kMechanism = "client.security.sasl.mechanism";
constexpr std::string_view kJaas = "client.security.sasl.jaas.config";
constexpr std::string_view kUsername = "client.security.sasl.username";
constexpr std::string_view kPassword = "client.security.sasl.password";
constexpr std::string_view kIdempotence = "client.writer.enable-idempotence";

/// The Java client's keys for parts that weir does not have.
constexpr auto kIdleKeys = std::to_array<std::string_view>({
    "client.filesystem.security.token.renewal.backoff",
    "client.filesystem.security.token.renewal.time-ratio",
    "client.lookup.batch-timeout",
    "client.lookup.max-batch-size",
    "client.lookup.max-inflight-requests",
    "client.lookup.max-retries",
    "client.lookup.queue-size",
    "client.metrics.enabled",
    "client.remote-file.download-thread-num",
    "client.scanner.io.tmpdir",
    "client.scanner.remote-log.prefetch-num",
    "client.writer.batch-timeout",
    "client.writer.buffer.memory-size",
    "client.writer.buffer.page-size",
    "client.writer.buffer.per-request-memory-size",
    "client.writer.buffer.wait-timeout",
    "client.writer.dynamic-batch-size.enabled",
    "client.writer.max-inflight-requests-per-bucket",
    "netty.client.num-network-threads",
    "netty.connection.max-idle-time",
});

/// What follows `client.fs.s3.`, and Iceberg's name for it.
constexpr auto kStorageKeys = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"access-key", "s3.access-key-id"},
    {"secret-key", "s3.secret-access-key"},
    {"session-token", "s3.session-token"},
    {"endpoint", "s3.endpoint"},
    {"region", "s3.region"},
    {"path-style-access", "s3.path-style-access"},
});

template <typename T>
auto OneOf(std::vector<std::pair<std::string_view, T>> choices) {
  return [choices = std::move(choices)](std::string_view text) -> std::optional<T> {
    for (const auto& [name, choice] : choices) {
      if (name == Lowercase(Trim(text))) return choice;
    }
    return std::nullopt;
  };
}

auto CountFrom(std::int64_t least) {
  return [least](std::string_view text) {
    const std::optional<std::int64_t> count = ParseInt64(Trim(text));
    return count >= least ? count : std::nullopt;
  };
}

std::optional<FlussSettings::Login> ParseJaas(std::string_view text) {
  static const Regex module(R"(^\s*\S*PlainLoginModule\s+\w+\s)");
  std::map<std::string, std::string> options = ReadJaasOptions(text);
  if (!module.Matches(text) || options["username"].empty() || options["password"].empty()) {
    return std::nullopt;
  }
  return FlussSettings::Login{.username = options["username"], .password = options["password"]};
}

/// The settings by their whole keys. What nobody has asked for at the end is unknown.
class Config {
 public:
  Config(SettingsReader& reader, const Node& object, bool needed)
      : reader_(reader), needed_(needed) {
    for (const Node& member : reader.Members(object)) Add(member.key, member);
  }

  const Node& Find(std::string_view key) {
    static const Node kAbsent;
    known_.emplace_back(key);
    const auto entry = entries_.find(key);
    return entry == entries_.end() ? kAbsent : *entry->second;
  }

  /// Leaves `target` as it is unless the key has a value that `parse` takes.
  template <typename T, typename Parse>
  void Read(std::string_view key, T& target, const Parse& parse, std::string_view hint) {
    const Node& node = Find(key);
    const std::optional<std::string> text = reader_.Value(node, needed_);
    if (!text) return;
    RegisterSecretsOf(key, *text);
    if (auto parsed = parse(*text)) {
      target = *std::move(parsed);
    } else {
      reader_.AddError(node, "bad-setting", fmt::format("'{}' cannot be {}", key, Quoted(*text)),
                       std::string(hint));
    }
  }

  void ReadText(std::string_view key, std::string& target) {
    Read(key, target, [](const std::string& text) { return std::optional(text); }, {});
  }
  void ReadFlag(std::string_view key, bool& target) {
    Read(key, target, OneOf<bool>({{"true", true}, {"false", false}}), "use true or false");
  }
  void ReadSize(std::string_view key, std::int64_t& target) {
    Read(key, target, ParseFlussSize, "write a whole number and its unit, such as 2mb, below 2gb");
  }
  void ReadDuration(std::string_view key, milliseconds& target, milliseconds least) {
    const auto parse = [&](std::string_view text) {
      const std::optional<milliseconds> duration = ParseFlussDuration(text);
      return duration >= least ? duration : std::nullopt;
    };
    Read(key, target, parse, "write a whole number and its unit, such as 30s, up to 24d");
  }

  void WarnNoEffect(std::string_view key, std::string_view where) {
    reader_.AddWarning(Find(key), "no-effect",
                       fmt::format("{} has no effect {}", Quoted(key), where), "remove it");
  }

  void WarnOfTheRest() {
    for (const auto& [key, node] : entries_) {
      if (std::ranges::contains(known_, key)) continue;
      if (key.starts_with("client.fs.") && !key.starts_with("client.fs.s3")) {
        WarnNoEffect(key, "in weir, whose only remote storage is S3");
        continue;
      }
      reader_.Blame(*node, {.code = "unknown-key",
                            .message = "unknown Fluss client key " + Quoted(key),
                            .location = node->key_location,
                            .hint = Suggest(key),
                            .severity = Severity::kWarning});
    }
  }

 private:
  void Add(const std::string& key, const Node& node) {
    RegisterSecretsOf(key, node.text);
    if (node.is_object()) {
      for (const Node& member : node.members()) Add(key + "." + member.key, member);
    } else {
      entries_[key] = &node;
    }
  }

  [[nodiscard]] std::string Suggest(const std::string& key) const {
    std::string hint = DidYouMean(key.starts_with("client.") ? key : "client." + key, known_);
    if (hint.empty()) hint = DidYouMean(key, known_);
    return hint.empty() ? "it is ignored; docs/fluss-client.md lists the keys" : hint;
  }

  SettingsReader& reader_;
  bool needed_;
  std::map<std::string, const Node*, std::less<>> entries_;
  std::vector<std::string> known_;
};

std::string ReadServers(SettingsReader& reader, const Node& node, bool needed) {
  std::string servers;
  for (const Node& item : node.is_list() ? node.items() : std::span(&node, 1)) {
    const std::optional<std::string> text = reader.Value(item, needed);
    servers += (servers.empty() ? "" : ",") + text.value_or(item.text);
    if (text && !ParseHostPorts(*text)) {
      reader.AddError(item, "bad-setting",
                      fmt::format("{} cannot be {}", Quoted(node.key), Quoted(*text)),
                      "write host:port, such as localhost:9123, with commas between several");
    }
  }
  return servers;
}

std::optional<FlussSettings::Login> ReadLogin(SettingsReader& reader, Config& config, bool needed) {
  bool uses_sasl = false;
  config.Read(kProtocol, uses_sasl, OneOf<bool>({{"plaintext", false}, {"sasl", true}}),
              "use PLAINTEXT or SASL");
  if (!uses_sasl) {
    for (const std::string_view key : {kMechanism, kJaas, kUsername, kPassword}) {
      config.WarnNoEffect(key, fmt::format("unless '{}' is SASL", kProtocol));
    }
    return std::nullopt;
  }
  std::string mechanism = "PLAIN";
  config.ReadText(kMechanism, mechanism);
  if (Lowercase(mechanism) != "plain") {
    reader.Refuse(config.Find(kMechanism), "the SASL mechanism " + Quoted(mechanism), "use PLAIN");
  }
  FlussSettings::Login login;
  if (config.Find(kJaas).exists()) {
    config.Read(kJaas, login, ParseJaas,
                R"(write PlainLoginModule required username="..." password="...";)");
    for (const std::string_view key : {kUsername, kPassword}) {
      config.WarnNoEffect(key, fmt::format("beside '{}'", kJaas));
    }
    return login;
  }
  config.ReadText(kUsername, login.username);
  config.ReadText(kPassword, login.password);
  if (!config.Find(kUsername).exists() || !config.Find(kPassword).exists()) {
    reader.AddFault(needed, config.Find(kProtocol), "missing-setting",
                    fmt::format("SASL needs '{}' and '{}'", kUsername, kPassword));
  }
  return login;
}

void ReadScanner(Config& config, FlussSettings& settings) {
  config.ReadFlag("client.scanner.log.check-crc", settings.check_crc);
  config.ReadSize("client.scanner.log.fetch.min-bytes", settings.fetch_min_bytes);
  config.ReadSize("client.scanner.log.fetch.max-bytes", settings.fetch_max_bytes);
  config.ReadSize("client.scanner.log.fetch.max-bytes-for-bucket", settings.fetch_max_bucket_bytes);
  config.ReadDuration("client.scanner.log.fetch.wait-max-time", settings.fetch_max_wait,
                      milliseconds(0));
  config.Read("client.scanner.log.max-poll-records", settings.max_poll_records, CountFrom(1),
              "use a whole number from 1");
  for (const auto& [name, property] : kStorageKeys) {
    std::string dotted(name);
    std::ranges::replace(dotted, '-', '.');
    std::string value;
    for (const std::string_view scheme : {"s3", "s3a"}) {
      config.ReadText(fmt::format("client.fs.{}.{}", scheme, name), value);
      config.ReadText(fmt::format("client.fs.{}.{}", scheme, dotted), value);
    }
    if (!value.empty()) settings.remote_storage[std::string(property)] = value;
  }
}

void ReadWriter(SettingsReader& reader, Config& config, FlussSettings& settings) {
  using enum FlussSettings::KeylessBuckets;
  config.Read("client.writer.acks", settings.acks,
              OneOf<int>({{"all", -1}, {"-1", -1}, {"0", 0}, {"1", 1}}), "use all, 1 or 0");
  config.Read("client.writer.retries", settings.retries, CountFrom(0), "use a whole number from 0");
  config.ReadSize("client.writer.batch-size", settings.batch_bytes);
  config.ReadSize("client.writer.request-max-size", settings.request_max_bytes);
  config.ReadFlag("client.writer.dynamic-create-partition.enabled", settings.create_partitions);
  config.Read(
      "client.writer.bucket.no-key-assigner", settings.keyless_buckets,
      OneOf<FlussSettings::KeylessBuckets>({{"sticky", kSticky}, {"round_robin", kRoundRobin}}),
      "use STICKY or ROUND_ROBIN");

  const bool can_be_idempotent = settings.acks == -1 && settings.retries != 0;
  settings.idempotent = can_be_idempotent;
  config.ReadFlag(kIdempotence, settings.idempotent);
  if (settings.idempotent && !can_be_idempotent) {
    reader.AddError(config.Find(kIdempotence), "bad-setting",
                    "idempotence needs 'client.writer.acks' to be all, and some retries",
                    "remove one of the keys that conflict");
  }
}

}  // namespace

FlussSettings ReadFlussSettings(SettingsReader& reader, const Node& bootstrap_servers,
                                const Node& client_config, bool needed) {
  FlussSettings settings{.bootstrap_servers = ReadServers(reader, bootstrap_servers, needed)};
  Config config(reader, client_config, needed);
  config.ReadText("client.id", settings.client_id);
  config.ReadDuration("client.connect-timeout", settings.connect_timeout, milliseconds(1));
  // SeaTunnel's manual spells it the first way, and Fluss the second.
  config.ReadDuration("request.timeout", settings.request_timeout, milliseconds(1));
  config.ReadDuration("client.request-timeout", settings.request_timeout, milliseconds(1));
  if (config.Find("client.request-timeout").exists()) {
    config.WarnNoEffect("request.timeout", "beside 'client.request-timeout'");
  }
  settings.login = ReadLogin(reader, config, needed);
  ReadScanner(config, settings);
  ReadWriter(reader, config, settings);

  config.WarnNoEffect("bootstrap.servers", "among the client's keys");
  for (const std::string_view key : kIdleKeys) config.WarnNoEffect(key, "in weir");
  config.WarnOfTheRest();
  return settings;
}

}  // namespace weir
