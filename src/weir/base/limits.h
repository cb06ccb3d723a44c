#pragma once

#include <cstdint>

#include "weir/base/units.h"

// What weir takes from any input. docs/limits.md states these, and those of single formats.

namespace weir {

/// A larger record is a bad record. A source need keep only this many of its bytes, and one more.
inline constexpr std::int64_t kMaxRecordBytes = 128 * kMiB;
/// A top-level column has depth 0, and each child adds 1.
inline constexpr int kMaxNestingDepth = 32;

/// A file that describes a pipeline. Its depth and values count what aliases expand to.
inline constexpr std::int64_t kMaxDocumentBytes = 4 * kMiB;
inline constexpr int kMaxDocumentDepth = 256;
inline constexpr std::int64_t kMaxDocumentValues = 200'000;

}  // namespace weir
