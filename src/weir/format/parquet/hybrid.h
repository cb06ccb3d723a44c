#pragma once

#include <cstdint>
#include <span>

#include "weir/columnar/growing_buffer.h"

// Parquet's encodings of small numbers. Only the lowest `width` bits of each are kept.

namespace weir::pq {

/// Lowest bits first, and padded to a multiple of eight numbers.
template <typename Number>
void AppendBitPacked(std::span<const Number> numbers, int width, GrowingBuffer& out);

void AppendRun(std::uint32_t number, std::size_t count, int width, GrowingBuffer& out);

/// Long runs by their length, and all else bit-packed.
template <typename Number>
void AppendHybrid(std::span<const Number> numbers, int width, GrowingBuffer& out);

}  // namespace weir::pq
