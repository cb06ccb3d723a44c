#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <set>

#include "weir/base/result.h"
#include "weir/registry/registry.h"

namespace weir {

/// Finds the schemas that messages name, so that a flood of unknown ids is no flood of requests.
class SchemaFinder {
 public:
  /// Null if the registry lacks it. That stands for a few seconds, since a replica may be behind.
  [[nodiscard]] Result<std::shared_ptr<const registry::StoredSchema>> Find(
      registry::Registry& registry, std::int32_t id) {
    constexpr std::chrono::seconds kMissLifetime(3);
    const auto now = std::chrono::steady_clock::now();
    if (now > misses_expire_) {
      misses_.clear();
      misses_expire_ = now + kMissLifetime;
    }
    if (misses_.contains(id)) return nullptr;
    auto found = registry.Find(id);
    if (found && !*found) misses_.insert(id);
    return found;
  }

 private:
  std::set<std::int32_t> misses_;
  std::chrono::steady_clock::time_point misses_expire_;
};

}  // namespace weir
