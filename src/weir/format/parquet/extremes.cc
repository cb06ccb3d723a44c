#include "weir/format/parquet/extremes.h"

#include <parquet/properties.h>
#include <parquet/schema.h>
#include <parquet/statistics.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <string>

#include "weir/format/parquet/plain.h"

namespace weir::pq {
namespace {

template <typename Number>
void OfNumbers(std::string_view plain, GrowingBuffer& out) {
  using Limits = std::numeric_limits<Number>;
  Number least = Limits::has_infinity ? Limits::infinity() : Limits::max();
  Number greatest = Limits::has_infinity ? -Limits::infinity() : Limits::min();
  for (const char* at = plain.begin(); at != plain.end(); at += sizeof(Number)) {
    const auto value = LoadAt<Number>(at);
    least = value < least ? value : least;
    greatest = value > greatest ? value : greatest;
  }
  if (least > greatest) return;
  if constexpr (Limits::has_infinity) {
    // The zeros compare as equal, so a bound that is one must take in both.
    if (least == 0) least = -Number{0};
    if (greatest == 0) greatest = 0;
  }
  out.Append(least);
  out.Append(greatest);
}

/// Bytes, with their first eight as a number, which settles most comparisons.
struct Ordered {
  std::uint64_t head = 0;
  std::string_view bytes;

  bool operator<(const Ordered& other) const {
    return head != other.head ? head < other.head : bytes < other.bytes;
  }
};

void OfBytes(std::string_view plain, std::size_t width, bool is_signed, GrowingBuffer& out) {
  if (plain.empty()) return;
  constexpr std::size_t kHead = sizeof(std::uint64_t);
  const std::uint64_t sign = is_signed ? std::uint64_t{1} << 63U : 0;
  const auto take = [&] {
    const std::string_view bytes = TakeValue(plain, width);
    std::array<char, kHead> padded{};
    if (plain.size() < kHead) bytes.copy(padded.data(), kHead);
    const auto word = LoadAt<std::uint64_t>(plain.size() < kHead ? padded.data() : bytes.data());
    const std::size_t half_bits = 4 * std::min(bytes.size(), kHead);
    const std::uint64_t beyond = ~std::uint64_t{0} >> half_bits >> half_bits;
    return Ordered{.head = (std::byteswap(word) & ~beyond) ^ sign, .bytes = bytes};
  };
  Ordered least = take();
  Ordered greatest = least;
  while (!plain.empty()) {
    const Ordered value = take();
    if (greatest < value) {
      greatest = value;
    } else if (value < least) {
      least = value;
    }
  }
  AppendValue(least.bytes, width, out);
  AppendValue(greatest.bytes, width, out);
}

}  // namespace

void AppendExtremes(const parquet::ColumnDescriptor& column, std::string_view plain,
                    GrowingBuffer& out) {
  const bool is_signed = column.sort_order() == parquet::SortOrder::SIGNED;
  switch (column.physical_type()) {
    case parquet::Type::BOOLEAN: return OfNumbers<std::uint8_t>(plain, out);
    case parquet::Type::INT32:
      return is_signed ? OfNumbers<std::int32_t>(plain, out) : OfNumbers<std::uint32_t>(plain, out);
    case parquet::Type::INT64:
      return is_signed ? OfNumbers<std::int64_t>(plain, out) : OfNumbers<std::uint64_t>(plain, out);
    case parquet::Type::FLOAT: return OfNumbers<float>(plain, out);
    case parquet::Type::DOUBLE: return OfNumbers<double>(plain, out);
    default: return OfBytes(plain, PlainWidth(column), is_signed, out);
  }
}

parquet::EncodedStatistics MakeStatistics(const parquet::ColumnDescriptor& column,
                                          std::string_view extremes, std::int64_t entries,
                                          std::int64_t nulls) {
  parquet::EncodedStatistics statistics;
  statistics.set_null_count(nulls);
  statistics.all_null_value = nulls == entries;
  statistics.set_is_signed(column.sort_order() == parquet::SortOrder::SIGNED);
  if (extremes.empty()) return statistics;
  const std::size_t width = PlainWidth(column);
  const std::string_view least = TakeValue(extremes, width);
  const std::string_view greatest = TakeValue(extremes, width);
  if (std::max(least.size(), greatest.size()) <= parquet::DEFAULT_MAX_STATISTICS_SIZE) {
    statistics.set_min(std::string(least)).set_max(std::string(greatest));
    statistics.is_min_value_exact = statistics.is_max_value_exact = true;
  }
  return statistics;
}

}  // namespace weir::pq
