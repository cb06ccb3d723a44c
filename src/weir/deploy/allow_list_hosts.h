#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/model/pipeline.h"

namespace weir::deploy {

/// A server that a contract names, and to which its job connects.
struct Peer {
  /// For people: "the catalog".
  std::string role;
  /// A URL, or `host:port`.
  std::string address;
  /// The environment variables whose values it is sent, or tokens made from them.
  std::vector<std::string> secret_variables;
  Location location;
};

/// For a pipeline that was read and checked for Flink.
std::vector<Peer> PeersOf(const Pipeline& pipeline);

/// In lower case, and an IPv6 address without brackets. Nothing if clients might differ on it.
std::optional<std::string> HostOf(std::string_view address);

/// Whether `host` is `domain`, or a name below it.
bool IsWithin(std::string_view host, std::string_view domain);

}  // namespace weir::deploy
