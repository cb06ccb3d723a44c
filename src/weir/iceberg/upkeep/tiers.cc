#include "weir/iceberg/upkeep/tiers.h"

#include <algorithm>
#include <set>

namespace weir::iceberg {

std::vector<Candidate> PickTier(std::vector<Candidate> files, Eagerness eagerness) {
  // By rows, since a small file's bytes are mostly its footer's.
  std::ranges::stable_sort(files, {}, &Candidate::rows);
  std::set<std::int64_t> commits;
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  const auto is_worthwhile = [&](const Candidate& largest) {
    switch (eagerness) {
      case Eagerness::kWarm: return commits.size() >= kRipeCommits && 4 * largest.rows <= rows;
      case Eagerness::kCold: return 3 * largest.rows <= 2 * rows || bytes <= kTinyBytes;
      default: return true;
    }
  };
  std::size_t picked = 0;
  for (std::size_t index = 0; index < files.size(); ++index) {
    commits.insert(files[index].file->sequence);
    rows += files[index].rows;
    bytes += files[index].bytes;
    if (index > 0 && is_worthwhile(files[index])) picked = index + 1;
  }
  files.resize(picked);
  return files;
}

std::vector<std::vector<Candidate>> Pack(std::vector<Candidate> files,
                                         std::int64_t Candidate::* size, std::int64_t limit) {
  std::ranges::stable_sort(files, {}, [](const Candidate& each) { return each.file->sequence; });
  std::vector<std::vector<Candidate>> groups;
  std::int64_t filled = 0;
  for (const Candidate& candidate : files) {
    if (groups.empty() || candidate.*size > limit - filled) {
      groups.emplace_back();
      filled = 0;
    }
    groups.back().push_back(candidate);
    filled += candidate.*size;
  }
  return groups;
}

}  // namespace weir::iceberg
