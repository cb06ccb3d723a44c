#include "weir/format/parquet/plain.h"

#include <arrow/array/data.h>
#include <arrow/type.h>
#include <arrow/util/bit_util.h>
#include <parquet/schema.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "weir/columnar/number.h"

namespace weir::pq {
namespace {

using SixteenBytes = std::array<char, 16>;

template <typename From, typename To = From>
void AppendAs(const Entries& entries, GrowingBuffer& out) {
  const char* const values = entries.column->GetValues<char>(1, entries.shift * sizeof(From));
  char* at = out.Extend(entries.places.size() * sizeof(To));
  for (const std::int32_t place : entries.places) {
    StoreAt(at, static_cast<To>(LoadAt<From>(values + (place * sizeof(From)))));
    at += sizeof(To);
  }
}

void AppendBooleans(const Entries& entries, GrowingBuffer& out) {
  const auto* const bits = entries.column->GetValues<std::uint8_t>(1, 0);
  char* at = out.Extend(entries.places.size());
  for (const std::int32_t place : entries.places) {
    StoreAt(at++, arrow::bit_util::GetBit(bits, place + entries.shift));
  }
}

/// Big-endian, in as many bytes as their precision needs.
void AppendWideDecimals(const Entries& entries, std::size_t width, GrowingBuffer& out) {
  const auto* const values = entries.column->GetValues<SixteenBytes>(1, entries.shift);
  char* at = out.Extend(entries.places.size() * width);
  for (const std::int32_t place : entries.places) {
    at = std::reverse_copy(values[place].begin(), values[place].begin() + width, at);
  }
}

void AppendByteArrays(const Entries& entries, GrowingBuffer& out) {
  constexpr std::int64_t kShort = 32;
  const auto* const offsets = entries.column->GetValues<std::int32_t>(1, entries.shift);
  const std::shared_ptr<arrow::Buffer>& buffer = entries.column->buffers[2];
  const std::string_view bytes = buffer ? std::string_view(*buffer) : std::string_view();
  std::size_t size = entries.places.size() * sizeof(Length);
  for (const std::int32_t place : entries.places) size += offsets[place + 1] - offsets[place];

  const std::size_t end = out.size() + size;
  char* at = out.Extend(size + kShort);
  for (const std::int32_t place : entries.places) {
    const std::int32_t first = offsets[place];
    const std::int32_t length = offsets[place + 1] - first;
    StoreAt<Length>(at, length);
    at += sizeof(Length);
    // Copying too much is cheaper than telling short lengths apart.
    if (length <= kShort && first + kShort <= std::ssize(bytes)) {
      std::memcpy(at, bytes.data() + first, kShort);
    } else {
      std::copy_n(bytes.data() + first, length, at);
    }
    at += length;
  }
  out.Truncate(end);
}

}  // namespace

std::size_t PlainWidth(const parquet::ColumnDescriptor& column) {
  switch (column.physical_type()) {
    case parquet::Type::BYTE_ARRAY: return kVariableWidth;
    case parquet::Type::FIXED_LEN_BYTE_ARRAY: return column.type_length();
    default: return parquet::GetTypeByteSize(column.physical_type());
  }
}

void AppendPlain(const Entries& entries, std::size_t width, GrowingBuffer& out) {
  if (entries.places.empty()) return;
  switch (entries.column->type->id()) {
    case arrow::Type::BOOL: return AppendBooleans(entries, out);
    case arrow::Type::INT8: return AppendAs<std::int8_t, std::int32_t>(entries, out);
    case arrow::Type::INT16: return AppendAs<std::int16_t, std::int32_t>(entries, out);
    case arrow::Type::DECIMAL128:
      if (width == 4) return AppendAs<Int128, std::int32_t>(entries, out);
      if (width == 8) return AppendAs<Int128, std::int64_t>(entries, out);
      return AppendWideDecimals(entries, width, out);
    default: break;
  }
  switch (width) {
    case kVariableWidth: return AppendByteArrays(entries, out);
    case 4: return AppendAs<std::uint32_t>(entries, out);
    case 8: return AppendAs<std::uint64_t>(entries, out);
    default: return AppendAs<SixteenBytes>(entries, out);
  }
}

}  // namespace weir::pq
