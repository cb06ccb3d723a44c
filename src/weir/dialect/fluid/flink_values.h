#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"
#include "weir/document/regex.h"

// The kinds of value in `parameters.flink`. An absent node passes in silence.

namespace weir::fluid {

/// `node` must be an object with no other members than `keys`.
void CheckClosed(SettingsReader& reader, const Node& node, Keys keys);

std::optional<std::string> ReadMatching(SettingsReader& reader, const Node& node,
                                        const Regex& pattern, std::string hint);
/// The same for a member that `object` must have. Empty after a fault.
std::string RequireMatching(SettingsReader& reader, const Node& object, std::string_view key,
                            const Regex& pattern, const std::string& hint);

}  // namespace weir::fluid
