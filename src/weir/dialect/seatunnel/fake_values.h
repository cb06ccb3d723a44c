#pragma once

#include <optional>
#include <string>

#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"
#include "weir/model/type.h"

namespace weir::seatunnel {

/// A value that a job lists for FakeSource, in the JSON that weir reads as `type`. A row is a list
/// of its fields, or an object. Nothing if it does not fit, which is reported under `name`.
std::optional<std::string> FakeValueAsJson(SettingsReader& reader, const Node& value,
                                           const Type& type, const std::string& name);

}  // namespace weir::seatunnel
