#include "weir/cli/commands/init_servers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string_view>
#include <utility>

#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/connector/kafka/config.h"
#include "weir/dialect/fluss_settings.h"
#include "weir/document/find_secrets.h"
#include "weir/document/placeholders.h"
#include "weir/document/regex.h"

namespace weir::cli {
namespace {

constexpr std::string_view kRegistryPrefix = "registry.";

constexpr auto kRegistryKeys =
    std::to_array<std::pair<std::string_view, std::string RegistrySpec::*>>({
        {"registry.username", &RegistrySpec::username},
        {"registry.password", &RegistrySpec::password},
        {"registry.token", &RegistrySpec::token},
        {"registry.ca_file", &RegistrySpec::ca_file},
    });

bool IsSecret(std::string name) {
  if (NamesSecret(name) || name == "sasl.oauthbearer.config") return true;
  // Fluss takes `access.key` for `access-key`.
  std::ranges::replace(name, '.', '-');
  return NamesSecret(name);
}

/// `kafka.sasl.password` is `KAFKA_SASL_PASSWORD`.
std::string VariableFor(std::string setting) {
  for (char& c : setting) {
    const auto byte = static_cast<unsigned char>(c);
    c = std::isalnum(byte) != 0 ? static_cast<char>(std::toupper(byte)) : '_';
  }
  return setting;
}

class ServerReader {
 public:
  explicit ServerReader(const InitFlags& flags) : flags_(flags) {}

  Result<GivenServers> Read() && {
    if (flags_.brokers) {
      WEIR_TRY(Take("--brokers", Owned("brokers"), *flags_.brokers, given_.live.brokers,
                    given_.written.brokers));
    }
    if (flags_.registry) {
      WEIR_TRY(Take("--registry", "registry", *flags_.registry, given_.live.registry.emplace().url,
                    given_.written.registry.emplace().url));
    }
    for (const std::string& property : flags_.properties) WEIR_TRY(TakeProperty(property));
    return std::move(given_);
  }

 private:
  [[nodiscard]] std::string Owned(const std::string& name) const {
    return (flags_.fluss ? "fluss." : "kafka.") + name;
  }

  Status TakeProperty(const std::string& property) {
    const std::size_t equals = property.find('=');
    if (equals == 0 || equals == std::string::npos) {
      // It is not quoted, since it may be a secret that has lost its name.
      return Fail(ErrorKind::kUsage, "usage", "a --property is not NAME=VALUE",
                  "write it like --property security.protocol=SASL_SSL");
    }
    const std::string name = property.substr(0, equals);
    const std::string value = property.substr(equals + 1);
    const std::string flag = "--property " + Printable(name);
    if (!name.starts_with(kRegistryPrefix)) {
      if (!flags_.brokers) {
        return Fail(ErrorKind::kUsage, "usage", flag + " needs --brokers",
                    "name the servers that it is for");
      }
      return Take(flag, Owned(name), value, given_.live.properties[name],
                  given_.written.properties[name]);
    }
    if (!flags_.registry) {
      return Fail(ErrorKind::kUsage, "usage", flag + " needs --registry", "add --registry URL");
    }
    for (const auto& [key, member] : kRegistryKeys) {
      if (key != name) continue;
      return Take(flag, name, value, *given_.live.registry.*member,
                  *given_.written.registry.*member);
    }
    return Fail(ErrorKind::kUsage, "usage", flag + " is no setting of a registry",
                "they are registry.username, .password, .token and .ca_file");
  }

  Status Take(const std::string& flag, const std::string& setting, const std::string& value,
              std::string& live, std::string& written) {
    written = Conceal(flag, setting, value);
    Expansion expansion = ExpandPlaceholders(value);
    if (!expansion.unset.empty()) {
      return Fail(
          ErrorKind::kUsage, "usage",
          fmt::format("{} takes the variable {}, which is not set", flag, expansion.unset.front()),
          "export it");
    }
    live = std::move(expansion.text);
    RegisterSecretsOf(setting, live);
    return {};
  }

  /// A placeholder that the user wrote is no secret, and stays.
  std::string Conceal(const std::string& flag, const std::string& setting, std::string value) {
    // The password in a URL, or else all before the `@`, which is then a token.
    static const Regex in_url(R"(://(?:[^/:]*+:)?(.+)@)");
    if (IsSecret(setting)) {
      const bool has_one_inside = setting.ends_with("jaas.config") && HasPlaceholder(value);
      if (value.empty() || IsPlaceholder(value) || has_one_inside) return value;
      RegisterSecret(value);
      return Placeholder(setting, "the value of " + flag);
    }
    const std::vector<Regex::Match> matches = in_url.FindAll(value);
    if (matches.empty() || IsPlaceholder(matches[0][1])) return value;
    const std::string_view secret = matches[0][1];
    RegisterSecret(secret);
    return value.replace(static_cast<std::size_t>(secret.data() - value.data()), secret.size(),
                         Placeholder(setting + ".password", "the password in " + flag));
  }

  std::string Placeholder(const std::string& setting, std::string secret) {
    const std::string variable = VariableFor(setting);
    given_.variables[variable] = std::move(secret);
    return fmt::format("{{{{ env.{} }}}}", variable);
  }

  const InitFlags& flags_;
  GivenServers given_;
};

Node TextNode(const std::string& key, const std::string& text) {
  return {.kind = NodeKind::kString, .from_flag = true, .text = text, .key = key};
}

}  // namespace

Result<GivenServers> ReadServers(const InitFlags& flags) {
  WEIR_ASSIGN(GivenServers given, ServerReader(flags).Read());
  if (flags.fluss || given.live.properties.empty()) return given;
  const KafkaSourceSpec spec{.bootstrap_servers = given.live.brokers,
                             .properties = given.live.properties};
  WEIR_TRY(kafka::MakeConf(kafka::InquiryConfig(spec)));
  return given;
}

Result<FlussSettings> FlussClientOf(const Servers& servers) {
  Node properties{.kind = NodeKind::kObject, .key = "--property"};
  for (const auto& [name, value] : servers.properties) {
    properties.children.push_back(TextNode(name, value));
  }
  const Node brokers = TextNode("--brokers", servers.brokers);
  const Overrides none;
  Diagnostics diagnostics;
  SettingsReader reader(none, {.source = true}, diagnostics);
  reader.KeepPlaceholders();
  FlussSettings settings = ReadFlussSettings(reader, brokers, properties, true);
  if (diagnostics.all().empty()) return settings;
  // A warning too, since the file would have it for good.
  const Diagnostic& fault = diagnostics.all().front();
  return Fail(ErrorKind::kUsage, "usage", fault.message, fault.hint);
}

}  // namespace weir::cli
