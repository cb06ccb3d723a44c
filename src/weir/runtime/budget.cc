#include "weir/runtime/budget.h"

#include <fmt/format.h>

#include <algorithm>

#include "weir/base/text.h"
#include "weir/base/units.h"

namespace weir {
namespace {

/// Each worker adds a file to each commit, so more than this are for the user to ask for.
constexpr int kMostDefaultWorkers = 8;
/// The program, its libraries and the committer.
constexpr std::int64_t kBaseBytes = 80 * kMiB;
constexpr std::int64_t kSmallestShare = 48 * kMiB;
constexpr std::int64_t kDefaultShare = 96 * kMiB;
constexpr std::int64_t kLargestShare = 512 * kMiB;
/// However many pipelines there are, a worker needs this much to write files of any use.
constexpr std::int64_t kLeastOfAnyShare = 12 * kMiB;
/// So that a small table fits whatever the workers take.
constexpr std::int64_t kLeastKeyBytes = 4 * kMiB;

std::int64_t CountWorkers(const RunSettings& settings, int cores, int pipelines) {
  if (!settings.threads) return std::max(std::min(cores, kMostDefaultWorkers) / pipelines, 1);
  // Each pipeline gets the threads that were asked for, unless together they would be a crowd.
  const int most_in_all = std::max({*settings.threads, 2 * cores, 2 * kMostDefaultWorkers});
  return std::clamp(most_in_all / pipelines, 1, *settings.threads);
}

}  // namespace

Result<Budget> DivideBudget(const RunSettings& settings, int cores, int pipelines,
                            bool indexes_keys) {
  std::int64_t workers = CountWorkers(settings, cores, pipelines);
  std::int64_t share =
      std::min(kDefaultShare, kDefaultShare * std::max<std::int64_t>(workers, kMostDefaultWorkers) /
                                  (workers * pipelines));
  std::optional<std::int64_t> key_bytes;
  if (settings.memory_limit) {
    const std::int64_t spare = *settings.memory_limit - kBaseBytes;
    // Workers can make do with less, and an index cannot.
    const std::int64_t for_workers = indexes_keys ? spare / 4 : spare;
    if (!settings.threads) {
      workers = std::clamp<std::int64_t>(for_workers / pipelines / kSmallestShare, 1, workers);
    }
    if (spare / workers < kSmallestShare) {
      return Fail(
          ErrorKind::kUsage, "memory-limit",
          fmt::format("a memory limit of {} is too small for {}",
                      FormatSize(*settings.memory_limit), Counted(workers, "thread")),
          fmt::format("allow at least {}{}", FormatSize(kBaseBytes + (workers * kSmallestShare)),
                      workers > 1 ? ", or use fewer threads" : ""));
    }
    share = spare / (workers * pipelines);
    if (indexes_keys) {
      share = std::min(
          share, std::clamp(for_workers / (workers * pipelines), kSmallestShare, kDefaultShare));
      key_bytes = std::max((spare / pipelines) - (workers * share), kLeastKeyBytes);
    }
  }
  share = std::clamp(share, kLeastOfAnyShare, kLargestShare);
  // The rest is for the chunk in hand, and for buffers while they grow.
  return Budget{.workers = static_cast<int>(workers),
                .reader_bytes = share / 6,
                .writer_bytes = share / 3,
                .key_bytes = key_bytes};
}

}  // namespace weir
