#include "weir/deploy/allow_list_hosts.h"

#include <fmt/format.h>

#include <variant>

#include "weir/base/text.h"
#include "weir/base/uri.h"
#include "weir/document/regex.h"
#include "weir/model/flink.h"

namespace weir::deploy {
namespace {

/// As do `s3.endpoint` and `oauth2-server-uri`.
bool NamesServer(std::string_view property) {
  return property.ends_with("endpoint") || property.ends_with("uri");
}

std::vector<std::string> VariablesOf(const SecretVariables& secrets, std::string_view prefix = {}) {
  std::vector<std::string> variables;
  for (const auto& [property, variable] : secrets) {
    if (property.starts_with(prefix)) variables.push_back(variable);
  }
  return variables;
}

void AddSourcePeers(const SourceSpec& source, const SecretVariables& secrets,
                    std::vector<Peer>& peers) {
  const auto& kafka = std::get<KafkaSourceSpec>(source.connector);
  // No Kafka property that passes the check for Flink names a server.
  for (const std::string_view broker : Split(kafka.bootstrap_servers, ',')) {
    if (Trim(broker).empty()) continue;
    peers.push_back({"a broker", std::string(Trim(broker)), VariablesOf(secrets), source.location});
  }
  if (source.registry) {
    peers.push_back({"the schema registry", source.registry->url, {}, source.location});
  }
}

void AddTargetPeers(const SinkSpec& sink, const SecretVariables& secrets,
                    std::vector<Peer>& peers) {
  const auto& table = std::get<IcebergSinkSpec>(sink.connector);
  peers.push_back({"the catalog", table.uri, VariablesOf(secrets), sink.location});
  for (const auto& [property, value] : table.catalog_properties) {
    if (!NamesServer(property)) continue;
    // The store is sent only its own keys.
    const std::string_view prefix = property == "s3.endpoint" ? "s3." : "";
    peers.push_back({property, value, VariablesOf(secrets, prefix), sink.location});
  }
}

}  // namespace

std::vector<Peer> PeersOf(const Pipeline& pipeline) {
  std::vector<Peer> peers;
  AddSourcePeers(pipeline.source, pipeline.flink->kafka_secrets, peers);
  AddTargetPeers(pipeline.sink, pipeline.flink->catalog_secrets, peers);
  return peers;
}

std::optional<std::string> HostOf(std::string_view address) {
  static const Regex plain(R"(\A(?:[A-Za-z0-9_.-]+|\[[0-9A-Fa-f:.]+\])(?::[0-9]+)?\z)");
  if (!SchemeOf(address).empty() && address.contains("://")) {
    address.remove_prefix(address.find("://") + 3);
    address = address.substr(0, address.find('/'));
  }
  if (!plain.Matches(address)) return std::nullopt;
  if (address.starts_with('[')) return Lowercase(address.substr(1, address.find(']') - 1));
  return Lowercase(address.substr(0, address.find(':')));
}

bool IsWithin(std::string_view host, std::string_view domain) {
  if (host == domain) return true;
  const bool is_ip_address = host.contains(':') || ParseInt64(host.substr(host.rfind('.') + 1));
  return !is_ip_address && host.ends_with(fmt::format(".{}", domain));
}

}  // namespace weir::deploy
