#include "weir/fluss/column_view.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "weir/base/datetime.h"
#include "weir/base/text.h"
#include "weir/columnar/number.h"

namespace weir::fluss {
namespace {

bool CountsTicks(TypeRoot root) {
  return root == TypeRoot::kTime || root == TypeRoot::kTimestamp || root == TypeRoot::kTimestampLtz;
}

bool HasBits(std::string_view bitmap, std::int64_t count) {
  return std::ssize(bitmap) * 8 >= count;
}

template <typename T>
bool AllWithin(const ColumnView& view, T least, T most) {
  const auto is_outside = [&, values = view.values](std::int64_t slot) {
    const T value = LoadAt<T>(values, slot * sizeof(T));
    return (value < least) | (value > most);
  };
  // The first pass has no branch. What stands in a null slot does not count, but is rarely wrong.
  int outside = 0;
  for (std::int64_t slot = 0; slot < view.length; ++slot) outside |= is_outside(slot);
  for (std::int64_t slot = 0; outside != 0 && slot < view.length; ++slot) {
    if (is_outside(slot) && !view.IsNull(slot)) return false;
  }
  return true;
}

bool ValuesAreInRange(const ColumnView& view) {
  const TableColumn& column = *view.column;
  if (column.root == TypeRoot::kDecimal) {
    const Int128 limit = kPowersOfTen[column.precision];
    return AllWithin<Int128>(view, 1 - limit, limit - 1);
  }
  if (column.root == TypeRoot::kTime) {
    const std::int64_t day = kSecondsPerDay * (column.precision > 6 ? 1'000'000'000 : 1'000'000);
    const std::int64_t last = (day / view.tick_factor) - 1;
    return view.width == 4 ? AllWithin<std::int32_t>(view, 0, static_cast<std::int32_t>(last))
                           : AllWithin<std::int64_t>(view, 0, last);
  }
  if (view.tick_factor == 1) return true;
  const std::int64_t most = std::numeric_limits<std::int64_t>::max() / view.tick_factor;
  return AllWithin<std::int64_t>(view, -most, most);
}

bool OffsetsAreSound(const ColumnView& view) {
  if (std::ssize(view.offsets) / 4 <= view.length) return false;
  int descents = 0;
  for (std::int64_t slot = 0; slot < view.length; ++slot) {
    descents |= static_cast<int>(view.OffsetAt(slot) > view.OffsetAt(slot + 1));
  }
  const std::int32_t end = view.OffsetAt(view.length);
  return descents == 0 && view.OffsetAt(0) >= 0 &&
         (!view.children.empty() || end <= std::ssize(view.values)) &&
         std::ranges::all_of(view.children, [&](const auto& child) { return end <= child.length; });
}

bool HasEverySlot(const ColumnView& view) {
  if (!view.validity.empty() && !HasBits(view.validity, view.length)) return false;
  if (view.has_offsets) return OffsetsAreSound(view);
  if (view.column->root == TypeRoot::kBoolean) return HasBits(view.values, view.length);
  return std::ssize(view.values) >= view.length * view.width &&
         std::ranges::all_of(view.children,
                             [&](const auto& child) { return child.length >= view.length; });
}

}  // namespace

ColumnView::ColumnView(const TableColumn& described) : column(&described) {
  const auto type = WireField(described)->type();
  has_offsets = arrow::is_binary_like(type->id()) || arrow::is_list_like(type->id());
  width = std::max(type->byte_width(), 0);
  if (CountsTicks(described.root) && described.precision <= 3) {
    tick_factor = described.precision == 0 ? 1'000'000 : 1000;
  }
  for (const TableColumn& child : described.children) children.emplace_back(child);
}

Status CheckColumn(const ColumnView& view) {
  const auto fault = [&](std::string_view what) {
    return Unreadable(Printable(
        fmt::format("column '{}' ({}) {}", view.column->name, TypeName(*view.column), what)));
  };
  if (view.length == 0) return {};
  if (!HasEverySlot(view)) return fault("does not fit its buffers");
  if (view.column->root == TypeRoot::kMap && !view.children[0].validity.empty()) {
    return fault("has a null key");
  }
  if (!ValuesAreInRange(view)) return fault("has a value that is out of range");
  return {};
}

}  // namespace weir::fluss
