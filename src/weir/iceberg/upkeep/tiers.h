#pragma once

#include <cstdint>
#include <vector>

#include "weir/base/units.h"
#include "weir/iceberg/manifest.h"

// Which small files are worth merging, by their sizes alone.

namespace weir::iceberg {

/// Files that are still being added to are merged once they come from this many commits.
inline constexpr int kRipeCommits = 8;
/// Rewriting this much costs about as much as the commit that follows.
inline constexpr std::int64_t kTinyBytes = 1 * kMiB;

enum class Eagerness : std::uint8_t {
  /// More files are coming, so a merge must make its largest file four times as large.
  kWarm,
  /// Half as large again is enough.
  kCold,
  kAll,
};

struct Candidate {
  const LiveFile* file = nullptr;
  /// Both without what is deleted.
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
};

/// The smallest files, as many as make a merge worth its cost; never just one. Each merge
/// multiplies the size of a row's file, so a row is in a logarithmic number of them.
std::vector<Candidate> PickTier(std::vector<Candidate> files, Eagerness eagerness);

/// Oldest first, in groups whose `size` is at most `limit`, or that have one file.
std::vector<std::vector<Candidate>> Pack(std::vector<Candidate> files,
                                         std::int64_t Candidate::* size, std::int64_t limit);

}  // namespace weir::iceberg
