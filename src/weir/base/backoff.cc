#include "weir/base/backoff.h"

#include <algorithm>
#include <cstdint>

#include "weir/base/random.h"
#include "weir/base/repeatable.h"

namespace weir {

std::chrono::milliseconds Backoff::NextPause() {
  if (Repeatable::Current() != nullptr) return {};
  const auto jitter = static_cast<std::int64_t>(RandomBits() % ((next_.count() / 2) + 1));
  const std::chrono::milliseconds pause = next_ - std::chrono::milliseconds(jitter);
  next_ = std::min(next_ * 2, longest_);
  return pause;
}

}  // namespace weir
