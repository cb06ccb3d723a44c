#include "weir/iceberg/transform.h"

#include <arrow/array/data.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <limits>
#include <utility>

#include "weir/base/datetime.h"
#include "weir/base/murmur.h"
#include "weir/columnar/values.h"
#include "weir/iceberg/bounds.h"

namespace weir::iceberg {
namespace {

constexpr std::int64_t kMicrosPerHour = 3'600'000'000;
constexpr std::int64_t kMicrosPerDay = 24 * kMicrosPerHour;

template <typename Number>
std::string_view BytesOf(const Number& number) {
  static_assert(std::endian::native == std::endian::little, "Iceberg's numbers are little-endian");
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

/// A decimal's binary form.
class DecimalBytes {
 public:
  explicit DecimalBytes(Int128 unscaled) {
    std::ranges::reverse_copy(BytesOf(unscaled), big_endian_.begin());
  }

  [[nodiscard]] std::string_view view() const {
    return WithoutSignExtension({big_endian_.data(), big_endian_.size()});
  }

 private:
  std::array<char, sizeof(Int128)> big_endian_{};
};

/// All NaNs are one partition, with the bits that Java gives them. The two zeros stay two.
template <typename Float>
Float WithOneNan(Float value) {
  return std::isnan(value) ? std::numeric_limits<Float>::quiet_NaN() : value;
}

std::int64_t MonthsSinceEpoch(std::int64_t days) {
  // std::chrono::year holds 16 bits, so whole 400-year cycles are set aside first.
  constexpr std::int64_t kDaysPerCycle = 146'097;
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(FloorModulo(days, kDaysPerCycle)))};
  const std::int64_t years =
      static_cast<int>(date.year()) - 1970 + (400 * FloorDivide(days, kDaysPerCycle));
  return (12 * years) + static_cast<unsigned>(date.month()) - 1;
}

}  // namespace

/// `append` adds a row's value to `bytes_`. If it returns anything, that is whether it could.
template <typename Append>
void TransformedColumn::ForEachValue(const arrow::ArrayData& source, const Append& append) {
  const bool has_nulls = source.MayHaveNulls();
  for (std::int64_t row = 0; row < source.length; ++row) {
    bool present = !has_nulls || source.IsValid(row);
    if constexpr (std::is_void_v<decltype(append(row))>) {
      if (present) append(row);
    } else if (present && !append(row)) {
      overflows_.push_back(row);
      present = false;
    }
    present_[row] = present ? 1 : 0;
    offsets_[row + 1] = bytes_.size();
  }
}

void TransformedColumn::Fill(const PartitionTransform& transform, const Type& type,
                             const arrow::ArrayData& source) {
  bytes_.clear();
  overflows_.clear();
  present_.assign(source.length, 0);
  offsets_.resize(source.length + 1);
  switch (transform.kind) {
    case TransformKind::kIdentity: return FillIdentity(type, source);
    case TransformKind::kBucket: return FillBuckets(transform.parameter, type, source);
    case TransformKind::kTruncate: return FillTruncated(transform.parameter, type, source);
    case TransformKind::kVoid:
    case TransformKind::kUnknown: return;
    default: return FillTimes(transform.kind, type, source);
  }
}

void TransformedColumn::FillIdentity(const Type& type, const arrow::ArrayData& source) {
  switch (type.kind) {
    case TypeKind::kBoolean:
      return ForEachValue(source, [&](std::int64_t row) {
        bytes_ += static_cast<char>(UnscaledAt(source, type, row));
      });
    case TypeKind::kFloat:
      return ForEachValue(source, [&](std::int64_t row) {
        bytes_ += BytesOf(WithOneNan(source.GetValues<float>(1)[row]));
      });
    case TypeKind::kDouble:
      return ForEachValue(source, [&](std::int64_t row) {
        bytes_ += BytesOf(WithOneNan(source.GetValues<double>(1)[row]));
      });
    case TypeKind::kDecimal:
      return ForEachValue(source, [&](std::int64_t row) {
        bytes_ += DecimalBytes(UnscaledAt(source, type, row)).view();
      });
    default: return ForEachValue(source, [&](std::int64_t row) { bytes_ += BytesAt(source, row); });
  }
}

void TransformedColumn::FillBuckets(int count, const Type& type, const arrow::ArrayData& source) {
  const auto append = [&](std::string_view hashed) {
    bytes_ += BytesOf((murmur::Hash(hashed) & std::numeric_limits<std::int32_t>::max()) % count);
  };
  switch (type.kind) {
    // As longs, so that a row keeps its bucket when its column is widened.
    case TypeKind::kInt32:
    case TypeKind::kDate:
      return ForEachValue(source, [&](std::int64_t row) {
        append(BytesOf(std::int64_t{source.GetValues<std::int32_t>(1)[row]}));
      });
    case TypeKind::kDecimal:
      return ForEachValue(source, [&](std::int64_t row) {
        append(DecimalBytes(UnscaledAt(source, type, row)).view());
      });
    default: return ForEachValue(source, [&](std::int64_t row) { append(BytesAt(source, row)); });
  }
}

void TransformedColumn::FillTruncated(int width, const Type& type, const arrow::ArrayData& source) {
  const auto fill_integers = [&]<typename Integer>(const Integer* values) {
    ForEachValue(source, [&](std::int64_t row) {
      Integer floor = 0;
      if (__builtin_sub_overflow(values[row], FloorModulo(values[row], width), &floor))
        return false;
      bytes_ += BytesOf(floor);
      return true;
    });
  };
  switch (type.kind) {
    case TypeKind::kInt32: return fill_integers(source.GetValues<std::int32_t>(1));
    case TypeKind::kInt64: return fill_integers(source.GetValues<std::int64_t>(1));
    case TypeKind::kDecimal:
      return ForEachValue(source, [&](std::int64_t row) {
        const Int128 value = UnscaledAt(source, type, row);
        const Int128 floor = value - FloorModulo(static_cast<std::int64_t>(value % width), width);
        if (floor <= -kPowersOfTen[type.precision]) return false;
        bytes_ += DecimalBytes(floor).view();
        return true;
      });
    case TypeKind::kString:
      return ForEachValue(source, [&](std::int64_t row) {
        bytes_ += FirstCodePoints(BytesAt(source, row), width);
      });
    default:
      return ForEachValue(
          source, [&](std::int64_t row) { bytes_ += BytesAt(source, row).substr(0, width); });
  }
}

void TransformedColumn::FillTimes(TransformKind unit, const Type& type,
                                  const arrow::ArrayData& source) {
  const auto days_at = [&](std::int64_t row) -> std::int64_t {
    if (type.kind == TypeKind::kDate) return source.GetValues<std::int32_t>(1)[row];
    return FloorDivide(source.GetValues<std::int64_t>(1)[row], kMicrosPerDay);
  };
  const auto ordinal_at = [&](std::int64_t row) {
    switch (unit) {
      case TransformKind::kYear: return FloorDivide(MonthsSinceEpoch(days_at(row)), 12);
      case TransformKind::kMonth: return MonthsSinceEpoch(days_at(row));
      case TransformKind::kDay: return days_at(row);
      default: return FloorDivide(source.GetValues<std::int64_t>(1)[row], kMicrosPerHour);
    }
  };
  ForEachValue(source, [&](std::int64_t row) {
    const std::int64_t ordinal = ordinal_at(row);
    if (!std::in_range<std::int32_t>(ordinal)) return false;
    bytes_ += BytesOf(static_cast<std::int32_t>(ordinal));
    return true;
  });
}

bool MayOverflow(const PartitionTransform& transform, const Type& type) {
  return transform.kind == TransformKind::kHour ||
         (transform.kind == TransformKind::kTruncate && type.is_numeric());
}

}  // namespace weir::iceberg
