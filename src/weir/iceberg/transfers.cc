#include "weir/iceberg/transfers.h"

#include <algorithm>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "weir/base/repeatable.h"

namespace weir::iceberg {

Status TransferEach(std::span<const std::string> uris,
                    const std::function<Status(std::size_t)>& transfer) {
  std::mutex mutex;
  std::size_t next = 0;
  Status outcome;
  const auto work = [&] {
    std::unique_lock lock(mutex);
    while (outcome && next < uris.size()) {
      const std::size_t index = next++;
      lock.unlock();
      Status status = transfer(index);
      lock.lock();
      if (outcome) outcome = std::move(status);
    }
  };
  const auto on_s3 = static_cast<std::size_t>(
      std::ranges::count_if(uris, [](const std::string& uri) { return uri.starts_with("s3"); }));
  std::vector<std::jthread> helpers;
  const std::size_t at_once = Repeatable::Current() == nullptr ? kTransfersAtOnce : 1;
  while (helpers.size() + 1 < std::min(on_s3, at_once)) helpers.emplace_back(work);
  work();
  helpers.clear();
  return outcome;
}

}  // namespace weir::iceberg
