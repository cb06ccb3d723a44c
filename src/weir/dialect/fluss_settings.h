#pragma once

#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"
#include "weir/model/fluss.h"

namespace weir {

/// The senders of a sink.
inline constexpr int kMostReplicas = 1024;

/// `client_config` holds the Java client's keys, whole or as nested objects. Either node may be
/// absent: it is for the caller to require the servers. `needed` says whether the cluster will be
/// contacted.
FlussSettings ReadFlussSettings(SettingsReader& reader, const Node& bootstrap_servers,
                                const Node& client_config, bool needed);

}  // namespace weir
