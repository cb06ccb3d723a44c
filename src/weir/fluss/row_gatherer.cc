#include "weir/fluss/row_gatherer.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/bit_util.h>
#include <arrow/util/bitmap_ops.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "weir/columnar/arrow_type.h"
#include "weir/columnar/growing_buffer.h"

namespace weir::fluss {
namespace {

class GrowingBitmap {
 public:
  [[nodiscard]] std::int64_t length() const { return length_; }

  void Fill(bool bit, std::int64_t count) {
    const std::int64_t from = length_;
    arrow::bit_util::SetBitsTo(Extend(count), from, count, bit);
  }

  void Copy(std::string_view bits, std::int64_t begin, std::int64_t count) {
    const std::int64_t from = length_;
    arrow::internal::CopyBitmap(reinterpret_cast<const std::uint8_t*>(bits.data()), begin, count,
                                Extend(count), from);
  }

  std::shared_ptr<arrow::Buffer> Finish() {
    length_ = 0;
    return bytes_.Finish();
  }

 private:
  /// Returns the start of the whole bitmap.
  std::uint8_t* Extend(std::int64_t count) {
    length_ += count;
    const std::size_t held = bytes_.size();
    const std::size_t added = arrow::bit_util::BytesForBits(length_) - held;
    char* const fresh = bytes_.Extend(added);
    std::memset(fresh, 0, added);
    return reinterpret_cast<std::uint8_t*>(fresh - held);
  }

  GrowingBuffer bytes_;
  std::int64_t length_ = 0;
};

/// Appends `make(0)` to `make(count - 1)`.
template <typename Make>
void AppendEach(GrowingBuffer& buffer, std::int64_t count, Make make) {
  using T = decltype(make(0));
  char* const output = buffer.Extend(count * sizeof(T));
  for (std::int64_t index = 0; index < count; ++index) {
    weir::StoreAt(output + (index * sizeof(T)), make(index));
  }
}

void AppendBytes(GrowingBuffer& buffer, std::string_view bytes) {
  bytes.copy(buffer.Extend(bytes.size()), bytes.size());
}

/// What stands in a null slot may overflow, which is harmless without a sign.
template <typename Stored>
void AppendScaled(GrowingBuffer& buffer, std::string_view ticks, std::uint64_t factor) {
  AppendEach(buffer, std::ssize(ticks) / std::int64_t{sizeof(Stored)}, [=](std::int64_t index) {
    return LoadAt<Stored>(ticks, index * sizeof(Stored)) * factor;
  });
}

}  // namespace

class RowGatherer::Gathered {
 public:
  explicit Gathered(const Field& field)
      : name_(field.name),
        kind_(field.type.kind),
        type_(ToArrow(field.type)),
        has_offsets_(arrow::is_binary_like(type_->id()) || arrow::is_list_like(type_->id())) {
    for (const Field& child : field.type.children) children_.emplace_back(child);
    if (has_offsets_) offsets_.Append<std::int32_t>(0);
  }

  void Append(const ColumnView& view, std::int64_t begin, std::int64_t count) {
    if (count == 0) return;
    if (!view.validity.empty()) {
      CatchUpValidity();
      validity_.Copy(view.validity, begin, count);
    }
    length_ += count;
    if (view.has_offsets) {
      AppendSequences(view, begin, count);
    } else if (kind_ == TypeKind::kStruct) {
      for (Gathered& child : children_) child.Append(child.FindIn(view), begin, count);
    } else if (kind_ == TypeKind::kBoolean) {
      booleans_.Copy(view.values, begin, count);
    } else {
      AppendFixed(view, view.values.substr(begin * view.width, count * view.width), count);
    }
  }

  void AppendNulls(std::int64_t count) {
    CatchUpValidity();
    validity_.Fill(false, count);
    length_ += count;
    if (has_offsets_) {
      AppendEach(offsets_, count, [end = last_offset()](std::int64_t) { return end; });
    } else if (kind_ == TypeKind::kStruct) {
      for (Gathered& child : children_) child.AppendNulls(count);
    } else if (kind_ == TypeKind::kBoolean) {
      booleans_.Fill(false, count);
    } else {
      const std::size_t size = count * type_->byte_width();
      std::memset(values_.Extend(size), 0, size);
    }
  }

  [[nodiscard]] std::int64_t bytes() const {
    std::int64_t sum = (length_ / 4) + static_cast<std::int64_t>(offsets_.size() + values_.size());
    for (const Gathered& child : children_) sum += child.bytes();
    return sum;
  }

  std::shared_ptr<arrow::ArrayData> Finish() {
    arrow::BufferVector buffers(1);
    if (validity_.length() > 0) {
      CatchUpValidity();
      buffers[0] = validity_.Finish();
    }
    if (has_offsets_) {
      buffers.push_back(offsets_.Finish());
      offsets_.Append<std::int32_t>(0);
    }
    if (kind_ == TypeKind::kBoolean) {
      buffers.push_back(booleans_.Finish());
    } else if (!arrow::is_nested(type_->id())) {
      buffers.push_back(values_.Finish());
    }
    arrow::ArrayDataVector children;
    for (Gathered& child : children_) children.push_back(child.Finish());
    if (kind_ == TypeKind::kMap) {
      children = {arrow::ArrayData::Make(type_->field(0)->type(), children[0]->length, {nullptr},
                                         children, /*null_count=*/0)};
    }
    auto column = arrow::ArrayData::Make(type_, std::exchange(length_, 0), std::move(buffers),
                                         std::move(children));
    if (column->GetNullCount() == 0) column->buffers[0] = nullptr;
    return column;
  }

 private:
  /// No validity is kept for values until a null follows them.
  void CatchUpValidity() { validity_.Fill(true, length_ - validity_.length()); }

  [[nodiscard]] std::int32_t last_offset() const {
    return offsets_.At<std::int32_t>((offsets_.size() / sizeof(std::int32_t)) - 1);
  }

  [[nodiscard]] const ColumnView& FindIn(const ColumnView& parent) const {
    return *std::ranges::find_if(
        parent.children, [&](const ColumnView& view) { return view.column->name == name_; });
  }

  void AppendSequences(const ColumnView& view, std::int64_t begin, std::int64_t count) {
    const std::int32_t first = view.OffsetAt(begin);
    const std::int32_t items = view.OffsetAt(begin + count) - first;
    const std::string_view ends = view.offsets.substr((begin + 1) * sizeof(std::int32_t));
    AppendEach(offsets_, count, [ends, shift = last_offset() - first](std::int64_t index) {
      return LoadAt<std::int32_t>(ends, index * sizeof(std::int32_t)) + shift;
    });
    if (children_.empty()) AppendBytes(values_, view.values.substr(first, items));
    for (std::size_t i = 0; i < children_.size(); ++i) {
      children_[i].Append(view.children[i], first, items);
    }
  }

  void AppendFixed(const ColumnView& view, std::string_view values, std::int64_t count) {
    if (has_offsets_) {  // BINARY(n) becomes bytes of any length.
      AppendEach(offsets_, count, [from = last_offset(), width = view.width](std::int64_t index) {
        return static_cast<std::int32_t>(from + ((index + 1) * width));
      });
    }
    if (view.tick_factor == 1) {
      AppendBytes(values_, values);
    } else if (view.width == 4) {
      AppendScaled<std::uint32_t>(values_, values, view.tick_factor);
    } else {
      AppendScaled<std::uint64_t>(values_, values, view.tick_factor);
    }
  }

  std::string name_;
  TypeKind kind_;
  std::shared_ptr<arrow::DataType> type_;
  bool has_offsets_;
  std::int64_t length_ = 0;
  GrowingBitmap validity_;
  GrowingBitmap booleans_;
  GrowingBuffer offsets_;
  GrowingBuffer values_;
  std::vector<Gathered> children_;
};

RowGatherer::RowGatherer(const Schema& fields) : schema_(ToArrow(fields)) {
  for (const Field& field : fields) columns_.emplace_back(field);
}

RowGatherer::~RowGatherer() = default;

void RowGatherer::Append(std::span<const ColumnView* const> views, std::int64_t begin,
                         std::int64_t count) {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (views[i] == nullptr) {
      columns_[i].AppendNulls(count);
    } else {
      columns_[i].Append(*views[i], begin, count);
    }
  }
  rows_ += count;
}

std::int64_t RowGatherer::bytes() const {
  std::int64_t sum = 0;
  for (const Gathered& column : columns_) sum += column.bytes();
  return sum;
}

std::shared_ptr<arrow::RecordBatch> RowGatherer::Finish() {
  arrow::ArrayDataVector columns;
  for (Gathered& column : columns_) columns.push_back(column.Finish());
  return arrow::RecordBatch::Make(schema_, std::exchange(rows_, 0), std::move(columns));
}

}  // namespace weir::fluss
