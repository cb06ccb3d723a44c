#pragma once

#include "weir/base/result.h"

namespace weir {

/// The code with which a sink fences a run whose pipeline another engine has taken over.
inline constexpr const char* kPositionsOwned = "positions-owned";

/// A sink whose pipeline can be handed over while a run has nothing to commit.
class OwnerWatch {
 public:
  virtual ~OwnerWatch() = default;

  /// Fails with kFenced if that has happened. An outage is no failure.
  [[nodiscard]] virtual Status CheckNotHandedOver() = 0;
};

}  // namespace weir
