#pragma once

#include <span>
#include <string>

namespace weir::odcs {

/// The UUIDv5 that streamt gives to `path`: the contract's id, `source` or `model`, the object's
/// name, and the names on the way to a property. Catalogs store it, so it must never change.
std::string StableId(std::span<const std::string> path);

}  // namespace weir::odcs
