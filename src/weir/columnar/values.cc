#include "weir/columnar/values.h"

#include <arrow/array/data.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/bit_util.h>

#include "weir/base/base64.h"
#include "weir/base/random.h"
#include "weir/base/short_bytes.h"
#include "weir/columnar/arrow_type.h"

namespace weir {
namespace {

template <typename T>
T ValueAt(const arrow::ArrayData& column, std::int64_t row) {
  return LoadAt<T>(column.buffers[1]->data_as<char>() + ((column.offset + row) * sizeof(T)));
}

}  // namespace

Int128 UnscaledAt(const arrow::ArrayData& column, const Type& type, std::int64_t row) {
  switch (type.kind) {
    case TypeKind::kBoolean:
      return arrow::bit_util::GetBit(column.buffers[1]->data(), column.offset + row) ? 1 : 0;
    case TypeKind::kInt8: return ValueAt<std::int8_t>(column, row);
    case TypeKind::kInt16: return ValueAt<std::int16_t>(column, row);
    case TypeKind::kInt32: return ValueAt<std::int32_t>(column, row);
    case TypeKind::kInt64: return ValueAt<std::int64_t>(column, row);
    case TypeKind::kUInt32: return ValueAt<std::uint32_t>(column, row);
    case TypeKind::kUInt64: return ValueAt<std::uint64_t>(column, row);
    default: return ValueAt<Int128>(column, row);
  }
}

double FloatingAt(const arrow::ArrayData& column, const Type& type, std::int64_t row) {
  return type.kind == TypeKind::kFloat ? ValueAt<float>(column, row) : ValueAt<double>(column, row);
}

std::string_view BytesAt(const arrow::ArrayData& column, std::int64_t row) {
  if (!arrow::is_binary_like(column.type->id())) {
    const std::size_t width = column.type->byte_width();
    return {column.buffers[1]->data_as<char>() + ((column.offset + row) * width), width};
  }
  const char* const bytes = column.GetValues<char>(2, 0);
  return {bytes + ValueAt<std::int32_t>(column, row),
          bytes + ValueAt<std::int32_t>(column, row + 1)};
}

Instant InstantAt(const arrow::ArrayData& column, const Type& type, std::int64_t row) {
  if (type.kind == TypeKind::kDate) {
    return {.seconds = ValueAt<std::int32_t>(column, row) * kSecondsPerDay};
  }
  constexpr std::int64_t kNanosPerSecond = 1'000'000'000;
  const auto per_second = static_cast<std::int64_t>(kPowersOfTen[TickDigits(type)]);
  const auto ticks = ValueAt<std::int64_t>(column, row);
  return {.seconds = FloorDivide(ticks, per_second),
          .nanos = static_cast<std::int32_t>(FloorModulo(ticks, per_second) *
                                             (kNanosPerSecond / per_second))};
}

std::string TextAt(const arrow::ArrayData& column, const Type& type, std::int64_t row) {
  switch (type.kind) {
    case TypeKind::kBoolean: return UnscaledAt(column, type, row) != 0 ? "true" : "false";
    case TypeKind::kFloat: return FormatFloating(ValueAt<float>(column, row));
    case TypeKind::kDouble: return FormatFloating(ValueAt<double>(column, row));
    case TypeKind::kString:
    case TypeKind::kJson: return std::string(BytesAt(column, row));
    case TypeKind::kBinary: return EncodeBase64(BytesAt(column, row));
    case TypeKind::kUuid: return FormatUuid(BytesAt(column, row));
    case TypeKind::kDate: return FormatDate(ValueAt<std::int32_t>(column, row));
    case TypeKind::kTime: return FormatTime(InstantAt(column, type, row), type.precision);
    case TypeKind::kTimestamp:
      return FormatTimestamp(InstantAt(column, type, row), type.precision) +
             (type.zoned ? "Z" : "");
    default: return FormatDecimal(UnscaledAt(column, type, row), type.scale);
  }
}

}  // namespace weir
