#include "weir/fluss/row_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "weir/base/text.h"
#include "weir/columnar/number.h"
#include "weir/fluss/batch_bytes.h"
#include "weir/fluss/property.h"
#include "weir/format/binary_numbers.h"
#include "weir/format/protobuf/wire.h"

namespace weir::fluss {
namespace {

using enum TypeRoot;
constexpr std::size_t kWord = 8;

/// A decimal that fits 64 bits, or a timestamp with nothing below milliseconds.
bool IsCompact(const TableColumn& column) {
  return column.precision <= (column.root == kDecimal ? 18 : 3);
}

/// Whether an indexed row's header holds the value's length.
bool HasVariableLength(const ValueView& view) {
  const TypeRoot root = view.root();
  return root == kString || root == kBytes || !view.children().empty() ||
         (root == kDecimal && !IsCompact(view.column()));
}

std::size_t RoundUp(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit * unit;
}

void SetBit(std::string& bytes, std::size_t start, std::size_t bit) {
  char& byte = bytes[start + (bit / 8)];
  byte = static_cast<char>(byte | (1 << (bit % 8)));
}

void AppendPlain(RowFormat format, const ValueView& view, std::int64_t row, std::string& out);

/// Arrays and Paimon's rows give each value a slot of fixed width. What does not fit there goes to
/// the end, in whole words, and the slot says where that is, counted from `base`.
class SlotWriter {
 public:
  SlotWriter(RowFormat nested_format, std::string& out)
      : nested_format_(nested_format), out_(out), base_(out.size()) {}

  [[nodiscard]] std::size_t base() const { return base_; }

  /// `slot` is a position in `out`, where there are zeros.
  void Write(const ValueView& view, std::int64_t row, std::size_t slot) {
    const std::size_t start = out_.size();
    const TypeRoot root = view.root();
    if ((root == kTimestamp || root == kTimestampLtz) && !IsCompact(view.column())) {
      const Moment moment = view.MomentAt(row);
      AppendFixed(moment.millis, out_);
      Point(slot, start, moment.nanos);
      return;
    }
    AppendPlain(nested_format_, view, row, out_);
    const std::size_t length = out_.size() - start;
    const bool is_bytes = root == kChar || root == kString || root == kBinary || root == kBytes;
    if (is_bytes ? length < kWord : !HasVariableLength(view)) {
      std::copy_n(&out_[start], length, &out_[slot]);
      if (is_bytes) out_[slot + kWord - 1] = static_cast<char>(0x80 | length);
      out_.resize(start);
      return;
    }
    out_.resize(start + (root == kDecimal ? sizeof(Int128) : RoundUp(length, kWord)));
    Point(slot, start, length);
  }

 private:
  void Point(std::size_t slot, std::size_t start, std::uint64_t low_half) {
    StoreAt<std::uint64_t>(out_, slot, ((start - base_) << 32) | low_half);
  }

  RowFormat nested_format_;
  std::string& out_;
  std::size_t base_;
};

std::size_t SlotWidth(TypeRoot root) {
  switch (root) {
    case kBoolean:
    case kTinyInt: return 1;
    case kSmallInt: return 2;
    case kInt:
    case kFloat:
    case kDate:
    case kTime: return 4;
    default: return kWord;
  }
}

/// A count, null bits in groups of 32, and the slots.
void AppendArray(RowFormat format, const ValueView& items, std::int32_t first, std::int32_t end,
                 std::string& out) {
  SlotWriter slots(format, out);
  const std::size_t count = end - first;
  const std::size_t header = sizeof(std::int32_t) + (RoundUp(count, 32) / 8);
  const std::size_t width = SlotWidth(items.root());
  out.resize(slots.base() + RoundUp(header + (count * width), kWord));
  StoreAt(out, slots.base(), end - first);
  for (std::int32_t item = first; item < end; ++item) {
    const std::size_t index = item - first;
    if (items.IsNull(item)) {
      SetBit(out, slots.base() + sizeof(std::int32_t), index);
    } else {
      slots.Write(items, item, slots.base() + header + (index * width));
    }
  }
}

/// The length of the keys' array, that array, and the values'.
void AppendMap(RowFormat format, const ValueView& view, std::int64_t row, std::string& out) {
  AppendFixed<std::int32_t>(0, out);
  const std::size_t keys = out.size();
  AppendArray(format, view.children()[0], view.StartOf(row), view.StartOf(row + 1), out);
  StoreAt(out, keys - sizeof(std::int32_t), static_cast<std::int32_t>(out.size() - keys));
  AppendArray(format, view.children()[1], view.StartOf(row), view.StartOf(row + 1), out);
}

/// A value with no varint, no length and no padding.
void AppendPlain(RowFormat format, const ValueView& view, std::int64_t row, std::string& out) {
  switch (view.root()) {
    case kBoolean: return AppendFixed(view.BooleanAt(row), out);
    case kTinyInt: return AppendFixed(view.At<std::int8_t>(row), out);
    case kSmallInt: return AppendFixed(view.At<std::int16_t>(row), out);
    case kInt:
    case kFloat:
    case kDate: return AppendFixed(view.At<std::int32_t>(row), out);
    case kBigInt:
    case kDouble: return AppendFixed(view.At<std::int64_t>(row), out);
    case kDecimal:
      if (!IsCompact(view.column())) return AppendTwosComplement(view.At<Int128>(row), out);
      return AppendFixed(static_cast<std::int64_t>(view.At<Int128>(row)), out);
    case kChar:
    case kString:
    case kBinary:
    case kBytes: out += view.BytesAt(row); return;
    case kTime: return AppendFixed(static_cast<std::int32_t>(view.MomentAt(row).millis), out);
    case kTimestamp:
    case kTimestampLtz: {
      const Moment moment = view.MomentAt(row);
      AppendFixed(moment.millis, out);
      if (!IsCompact(view.column())) AppendFixed(moment.nanos, out);
      return;
    }
    case kArray:
      return AppendArray(format, view.children()[0], view.StartOf(row), view.StartOf(row + 1), out);
    case kMap: return AppendMap(format, view, row, out);
    case kRow: return AppendRow(format, view.children(), view.FieldRow(row), out);
  }
}

/// Null bits, the length of each value that has a variable one, and the values that are not null.
void AppendIndexedRow(std::span<const ValueView> columns, std::int64_t row, std::string& out) {
  const std::size_t base = out.size();
  std::size_t next_length = base + (RoundUp(columns.size(), 8) / 8);
  out.resize(next_length +
             (sizeof(std::int32_t) * std::ranges::count_if(columns, HasVariableLength)));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const ValueView& view = columns[i];
    if (view.IsNull(row)) {
      SetBit(out, base, i);
      continue;
    }
    const std::size_t start = out.size();
    AppendPlain(RowFormat::kIndexed, view, row, out);
    if (view.root() == kChar) out.resize(start + view.column().length);
    if (!HasVariableLength(view)) continue;
    StoreAt(out, next_length, static_cast<std::int32_t>(out.size() - start));
    next_length += sizeof(std::int32_t);
  }
}

}  // namespace

Result<RowFormat> RowFormatOf(const Table& table) {
  const std::string name = PropertyOf(table, "table.kv.format", "compacted");
  if (name == "compacted") return RowFormat::kCompacted;
  if (name == "indexed") return RowFormat::kIndexed;
  return Fail(ErrorKind::kInvalid, "not-supported",
              fmt::format("{} has the table.kv.format {}, and weir writes COMPACTED and INDEXED",
                          Describe(table), Printable(name)));
}

void AppendRow(RowFormat format, std::span<const ValueView> columns, std::int64_t row,
               std::string& out) {
  if (format == RowFormat::kIndexed) return AppendIndexedRow(columns, row, out);
  // Null bits, and the values that are not null.
  const std::size_t base = out.size();
  out.resize(base + (RoundUp(columns.size(), 8) / 8));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].IsNull(row)) {
      SetBit(out, base, i);
    } else {
      AppendCompacted(columns[i], row, out);
    }
  }
}

void AppendCompacted(const ValueView& column, std::int64_t row, std::string& out) {
  switch (column.root()) {
    case kBoolean:
    case kTinyInt:
    case kSmallInt:
    case kFloat:
    case kDouble: return AppendPlain(RowFormat::kCompacted, column, row, out);
    case kInt:
    case kDate: return AppendVarint(column.At<std::uint32_t>(row), out);
    case kBigInt: return AppendVarint(column.At<std::uint64_t>(row), out);
    case kTime: return AppendVarint(column.MomentAt(row).millis, out);
    case kTimestamp:
    case kTimestampLtz: {
      const Moment moment = column.MomentAt(row);
      AppendVarint(moment.millis, out);
      if (!IsCompact(column.column())) AppendVarint(moment.nanos, out);
      return;
    }
    case kDecimal:
      if (!IsCompact(column.column())) break;
      return AppendVarint(static_cast<std::uint64_t>(column.At<Int128>(row)), out);
    default: break;
  }
  const std::size_t start = protobuf::BeginLength(out);
  AppendPlain(RowFormat::kCompacted, column, row, out);
  protobuf::EndLength(start, out);
}

void AppendPaimonRow(std::span<const ValueView> columns, std::span<const int> chosen,
                     std::int64_t row, std::string& out) {
  // The header is a byte for the row's kind and then the null bits, in whole words.
  SlotWriter slots(RowFormat::kCompacted, out);
  const std::size_t first_slot = slots.base() + (RoundUp(8 + chosen.size(), 64) / 8);
  out.resize(first_slot + (chosen.size() * kWord));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const ValueView& view = columns[chosen[i]];
    if (view.IsNull(row)) {
      SetBit(out, slots.base() + 1, i);
    } else {
      slots.Write(view, row, first_slot + (i * kWord));
    }
  }
}

}  // namespace weir::fluss
