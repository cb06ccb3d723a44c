#include "weir/model/flink_operator.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace weir {
namespace {

constexpr std::uint64_t kFirstFactor = 0x87c37b91114253d5;
constexpr std::uint64_t kSecondFactor = 0x4cf5ad432745937f;

std::uint64_t Avalanche(std::uint64_t hash) {
  hash = (hash ^ (hash >> 33)) * 0xff51afd7ed558ccd;
  hash = (hash ^ (hash >> 33)) * 0xc4ceb9fe1a85ec53;
  return hash ^ (hash >> 33);
}

/// Murmur3's 128-bit hash for x64 with the seed 0, as its bytes in hexadecimal.
std::string Murmur128(std::string_view bytes) {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  for (std::size_t at = 0; at < bytes.size(); at += 16) {
    std::array<std::uint64_t, 2> words{};
    const std::size_t size = std::min(sizeof words, bytes.size() - at);
    std::memcpy(words.data(), &bytes[at], size);
    const bool is_whole = size == sizeof words;
    low ^= std::rotl(words[0] * kFirstFactor, 31) * kSecondFactor;
    if (is_whole) low = ((std::rotl(low, 27) + high) * 5) + 0x52dce729;
    high ^= std::rotl(words[1] * kSecondFactor, 33) * kFirstFactor;
    if (is_whole) high = ((std::rotl(high, 31) + low) * 5) + 0x38495ab5;
  }
  high ^= bytes.size();
  low = (low ^ bytes.size()) + high;
  high = Avalanche(high + low);
  low = Avalanche(low) + high;
  return fmt::format("{:016x}{:016x}", std::byteswap(low), std::byteswap(high + low));
}

}  // namespace

std::string FlinkSinkUid(std::string_view pipeline_id) {
  return fmt::format("weir:{}", pipeline_id);
}

std::string FlinkOperatorId(std::string_view pipeline_id) {
  // Iceberg names the operator that gathers a commit, and Flink puts the sink's name before that.
  return Murmur128(fmt::format("{0}: Sink pre-commit aggregator: {0}", FlinkSinkUid(pipeline_id)));
}

}  // namespace weir
