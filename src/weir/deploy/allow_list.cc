#include "weir/deploy/allow_list.h"

#include <fmt/format.h>

#include <cstdlib>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "weir/base/text.h"
#include "weir/deploy/allow_list_hosts.h"
#include "weir/export/flink/digest.h"

namespace weir::deploy {
namespace {

constexpr const char* kContexts = "FLUID_FLINK_KUBE_CONTEXT_ALLOWLIST";
constexpr const char* kNamespaces = "FLUID_FLINK_NAMESPACE_ALLOWLIST";
constexpr const char* kImages = "FLUID_FLINK_IMAGE_ALLOWLIST";
constexpr const char* kServiceAccounts = "FLUID_FLINK_SERVICE_ACCOUNT_ALLOWLIST";
constexpr const char* kSecrets = "FLUID_FLINK_SECRET_ALLOWLIST";
constexpr const char* kSql = "FLUID_FLINK_CONTRACT_SQL_ALLOWLIST";
constexpr const char* kHosts = "FLUID_ACQUISITION_DEPLOYMENT_HOST_ALLOWLIST";
constexpr const char* kSecretReferences = "FLUID_ACQUISITION_SECRET_REF_ALLOWLIST";

/// Something that a contract asks for.
struct Wish {
  /// For people: "the namespace".
  std::string what;
  /// The narrowest entry that allows it.
  std::string entry;
  Location location;
};

/// Whether an entry other than the narrowest allows it too.
using Covers = std::function<bool(std::string_view entry)>;

void Require(const char* variable, const Wish& wish, Diagnostics& diagnostics,
             const Covers& covers = {}) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  for (const std::string_view part : Split(value == nullptr ? "" : value, ',')) {
    const std::string_view entry = Trim(part);
    if (!entry.empty() && (entry == wish.entry || (covers && covers(entry)))) return;
  }
  diagnostics.AddError("not-allowed", wish.location,
                       Printable(fmt::format("{} is not in {}{}", wish.what, variable,
                                             value == nullptr ? ", which is not set" : "")),
                       Printable(fmt::format("to allow it, add {} to that environment variable, "
                                             "a list with commas",
                                             wish.entry)));
}

/// Without its tag and digest. A colon before the last slash is a registry's port.
std::string RepositoryOf(std::string_view image) {
  image = image.substr(0, image.rfind('@'));
  const std::size_t last = image.find_last_of(":/");
  const bool has_tag = last != std::string_view::npos && image[last] == ':';
  return std::string(has_tag ? image.substr(0, last) : image);
}

void CheckImage(const FlinkDeployment& deployment, Diagnostics& diagnostics) {
  const std::string repository = RepositoryOf(deployment.image);
  Require(kImages, {fmt::format("the image '{}'", repository), repository, deployment.location},
          diagnostics, [&](std::string_view entry) {
            return entry.ends_with('/') && repository.starts_with(entry) &&
                   !repository.contains("..");
          });
}

void CheckInNamespace(const char* variable, std::string_view kind, const std::string& name,
                      const FlinkDeployment& deployment, Diagnostics& diagnostics) {
  Require(variable,
          {fmt::format("the {} '{}'", kind, name), deployment.kube_namespace + "/" + name,
           deployment.location},
          diagnostics, [&](std::string_view entry) { return entry == name; });
}

void CheckSql(const Pipeline& pipeline, Diagnostics& diagnostics) {
  std::string_view product = pipeline.id;
  if (const std::string build = "/" + pipeline.build; product.ends_with(build)) {
    product.remove_suffix(build.size());
  }
  Require(kSql,
          {fmt::format("the SQL of {}", pipeline.id),
           fmt::format("{}@sha256:{}", pipeline.id, flink::Sha256Hex(pipeline.query->text)),
           pipeline.query->location},
          diagnostics,
          [&](std::string_view entry) { return entry == product || entry == pipeline.id; });
}

void CheckPeer(const Peer& peer, Diagnostics& diagnostics) {
  const std::optional<std::string> host = HostOf(peer.address);
  if (!host) {
    diagnostics.AddError("not-allowed", peer.location,
                         fmt::format("the address of {} has no plain host to look for in {}",
                                     Printable(peer.role), kHosts),
                         "write it as a host name or an IP address, with no user before it");
    return;
  }
  Require(kHosts, {fmt::format("the host '{}' of {}", *host, peer.role), *host, peer.location},
          diagnostics, [&](std::string_view entry) { return IsWithin(*host, Lowercase(entry)); });
  for (const std::string& variable : peer.secret_variables) {
    const std::string start = variable + "@";
    Require(kSecretReferences,
            {fmt::format("sending the secret {} to '{}'", variable, *host), start + *host,
             peer.location},
            diagnostics, [&](std::string_view entry) {
              return entry.starts_with(start) && Lowercase(entry.substr(start.size())) == *host;
            });
  }
}

}  // namespace

void CheckClusterAllowed(const FlinkDeployment& deployment, Diagnostics& diagnostics) {
  const auto require = [&](const char* variable, std::string_view kind, const std::string& name) {
    Require(variable, {fmt::format("the {} '{}'", kind, name), name, deployment.location},
            diagnostics);
  };
  require(kContexts, "context", deployment.context);
  require(kNamespaces, "namespace", deployment.kube_namespace);
}

void CheckAllowed(const Pipeline& pipeline, Diagnostics& diagnostics) {
  const FlinkDeployment& deployment = *pipeline.flink->deployment;
  CheckClusterAllowed(deployment, diagnostics);
  CheckImage(deployment, diagnostics);
  CheckInNamespace(kServiceAccounts, "service account", deployment.service_account, deployment,
                   diagnostics);
  for (const std::string& secret : deployment.secrets) {
    CheckInNamespace(kSecrets, "secret", secret, deployment, diagnostics);
  }
  if (pipeline.query) CheckSql(pipeline, diagnostics);
  for (const Peer& peer : PeersOf(pipeline)) CheckPeer(peer, diagnostics);
}

}  // namespace weir::deploy
