#pragma once

#include <cstdint>

#include "weir/base/units.h"

// What weir takes from any input. docs/limits.md states these, and those of single formats.

namespace weir {

/// A larger record is a bad record. A source need keep only this many of its bytes, and one more.
inline constexpr std::int64_t kMaxRecordBytes = 128 * kMiB;
/// A top-level column has depth 0, and each child adds 1.
inline constexpr int kMaxNestingDepth = 32;
/// Of a source, and of an output. The fields within a column count too.
inline constexpr std::int64_t kMaxColumns = 25'000;
/// A record that would explode into more rows is a bad record.
inline constexpr std::int64_t kMaxExplodedRows = 10'000'000;
/// What one batch of input may come to, once it is decompressed or decoded into columns.
inline constexpr std::int64_t kMaxExpandedBatchBytes = 512 * kMiB;
/// The text of a schema that comes with the data, whose tree takes many times as much.
inline constexpr std::int64_t kMaxSchemaBytes = 8 * kMiB;

/// A file that describes a pipeline. Its depth and values count what aliases expand to.
inline constexpr std::int64_t kMaxDocumentBytes = 4 * kMiB;
inline constexpr int kMaxDocumentDepth = 256;
inline constexpr std::int64_t kMaxDocumentValues = 200'000;

}  // namespace weir
