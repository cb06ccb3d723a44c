#pragma once

#include <map>
#include <optional>
#include <string>

#include "weir/base/result.h"
#include "weir/cli/invocation.h"
#include "weir/model/pipeline.h"

namespace weir::cli {

/// What --brokers, --registry and --property say.
struct Servers {
  /// Empty if there are none.
  std::string brokers;
  Properties properties;
  std::optional<RegistrySpec> registry;
};

struct GivenServers {
  /// With the placeholders expanded, to connect with.
  Servers live;
  /// With a placeholder in the place of each secret, to write down.
  Servers written;
  /// The variable of each of those, and the setting whose secret it must hold.
  std::map<std::string, std::string> variables;
};

/// Contacts nothing, but refuses a property that the client would.
Result<GivenServers> ReadServers(const InitFlags& flags);

Result<FlussSettings> FlussClientOf(const Servers& servers);

}  // namespace weir::cli
