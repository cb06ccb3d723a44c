#include "weir/format/parquet/hybrid.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "weir/base/short_bytes.h"
#include "weir/format/binary_numbers.h"

namespace weir::pq {
namespace {

static_assert(std::endian::native == std::endian::little, "Parquet's numbers are little-endian");

constexpr std::size_t kGroup = 8;
/// Other writers keep a stretch's header to one byte, so readers have met none longer.
constexpr std::size_t kLongestStretch = 63 * kGroup;

std::uint64_t Mask(int width) { return (std::uint64_t{1} << width) - 1; }

template <typename Number>
void AppendStretches(std::span<const Number> numbers, int width, GrowingBuffer& out) {
  while (!numbers.empty()) {
    const std::size_t count = std::min(numbers.size(), kLongestStretch);
    out.Append(static_cast<std::uint8_t>(((count + kGroup - 1) / kGroup * 2) + 1));
    AppendBitPacked(numbers.first(count), width, out);
    numbers = numbers.subspan(count);
  }
}

template <typename Number>
bool IsUniform(const Number* group) {
  constexpr std::size_t kHalf = kGroup / 2 * sizeof(Number);
  return std::memcmp(group, group + 1, kHalf) == 0 &&
         std::memcmp(group, group + (kGroup / 2), kHalf) == 0;
}

}  // namespace

template <typename Number>
void AppendBitPacked(std::span<const Number> numbers, int width, GrowingBuffer& out) {
  const std::size_t bytes = (numbers.size() + kGroup - 1) / kGroup * width;
  const std::size_t end = out.size() + bytes;
  char* at = out.Extend(bytes + sizeof(std::uint64_t));
  std::memset(at, 0, bytes);
  const std::uint64_t mask = Mask(width);
  std::uint64_t word = 0;
  unsigned bits = 0;
  for (const Number number : numbers) {
    word |= (number & mask) << bits;
    bits += width;
    if (bits >= 32) {
      StoreAt(at, word);
      at += 4;
      word >>= 32U;
      bits -= 32;
    }
  }
  StoreAt(at, word);
  out.Truncate(end);
}

void AppendRun(std::uint32_t number, std::size_t count, int width, GrowingBuffer& out) {
  PutVarint(count * 2, [&](char byte) { out.Append(byte); });
  const std::uint64_t value = number & Mask(width);
  const std::size_t bytes = (width + 7) / 8;
  std::memcpy(out.Extend(bytes), &value, bytes);
}

template <typename Number>
void AppendHybrid(std::span<const Number> numbers, int width, GrowingBuffer& out) {
  // A shorter run would save less than its header and that of the next stretch take.
  const std::size_t shortest_run = std::max<std::size_t>(kGroup, 64 / width);
  std::size_t done = 0;
  for (std::size_t at = 0; at + kGroup <= numbers.size();) {
    if (!IsUniform(&numbers[at])) {
      at += kGroup;
      continue;
    }
    std::size_t end = at + kGroup;
    while (end < numbers.size() && numbers[end] == numbers[at]) ++end;
    if (end - at < shortest_run) {
      at += (end - at) / kGroup * kGroup;
      continue;
    }
    AppendStretches(numbers.subspan(done, at - done), width, out);
    AppendRun(numbers[at], end - at, width, out);
    done = at = end;
  }
  AppendStretches(numbers.subspan(done), width, out);
}

template void AppendBitPacked(std::span<const char>, int, GrowingBuffer&);
template void AppendHybrid(std::span<const std::uint16_t>, int, GrowingBuffer&);
template void AppendHybrid(std::span<const std::uint32_t>, int, GrowingBuffer&);

}  // namespace weir::pq
