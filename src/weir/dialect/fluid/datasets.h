#pragma once

#include <map>
#include <string>
#include <string_view>

#include "weir/base/result.h"
#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"
#include "weir/model/catalog.h"

namespace weir::fluid {

/// The streams and exposes of any contract that its schema accepts, also one that weir cannot run.
/// A flow has only what resolves its mapping: no binding, key or setting.
Result<Catalog> ReadDatasets(SettingsReader& reader, const Node& contract);

/// Gives `entry` the `type` of what holds it, and the name that the `keys` of `address` make up,
/// joined by dots. Without the last key it has no name.
void SetPhysical(CatalogEntry& entry, std::string_view type, const Node& address, Keys keys);

/// The `description` of each of a mapping's columns that has one.
std::map<std::string, std::string> ReadMappingDescriptions(const Node& mapping);

}  // namespace weir::fluid
