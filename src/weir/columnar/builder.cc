#include "weir/columnar/builder.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/bit_util.h>

#include <algorithm>
#include <cstring>

#include "weir/columnar/arrow_type.h"

namespace weir {
namespace {

std::vector<std::uint8_t> Bitmap(std::int32_t length, bool set) {
  return std::vector<std::uint8_t>(arrow::bit_util::BytesForBits(length), set ? 0xFF : 0);
}

}  // namespace

ColumnBuilder::ColumnBuilder(const Field& field)
    : field_(&field), arrow_type_(ToArrow(field.type)) {
  for (const Field& child : field.type.children) children_.emplace_back(child);
  if (field.type.kind == TypeKind::kStruct) {
    layout_ = Layout::kStruct;
  } else if (field.type.is_nested() || arrow::is_binary_like(arrow_type_->id())) {
    layout_ = field.type.is_nested() ? Layout::kSequence : Layout::kBytes;
    offsets_.Append<std::int32_t>(0);
  } else {
    width_ = std::max(arrow_type_->byte_width(), 1);
  }
}

void ColumnBuilder::AppendNull() {
  if (!field_->required) nulls_.push_back(length_);
  switch (layout_) {
    case Layout::kFixed: std::memset(values_.Extend(width_), 0, width_); break;
    case Layout::kBytes:
    case Layout::kSequence: offsets_.Append(offsets_.At<std::int32_t>(length_)); break;
    case Layout::kStruct:
      for (ColumnBuilder& child : children_) child.AppendNull();
      break;
  }
  ++length_;
}

std::int64_t ColumnBuilder::BytesFrom(std::int32_t first) const {
  std::size_t own = (nulls_.end() - std::ranges::lower_bound(nulls_, first)) * sizeof(std::int32_t);
  std::int32_t child_first = first;
  if (layout_ == Layout::kBytes || layout_ == Layout::kSequence) {
    own += offsets_.size() - ((first + 1) * sizeof(std::int32_t));
    child_first = offsets_.At<std::int32_t>(first);
  }
  own += values_.size() - (layout_ == Layout::kBytes ? child_first : first * width_);
  auto bytes = static_cast<std::int64_t>(own);
  for (const ColumnBuilder& child : children_) bytes += child.BytesFrom(child_first);
  return bytes;
}

std::int64_t ColumnBuilder::BytesOfNull() const {
  auto bytes =
      static_cast<std::int64_t>(sizeof(std::int32_t) + std::max(width_, sizeof(std::int32_t)));
  if (layout_ != Layout::kStruct) return bytes;
  for (const ColumnBuilder& child : children_) bytes += child.BytesOfNull();
  return bytes;
}

void ColumnBuilder::Truncate(std::int32_t length) {
  length_ = length;
  while (!nulls_.empty() && nulls_.back() >= length) nulls_.pop_back();
  std::int32_t child_length = length;
  if (layout_ == Layout::kBytes || layout_ == Layout::kSequence) {
    offsets_.Truncate((length + 1) * sizeof(std::int32_t));
    child_length = offsets_.At<std::int32_t>(length);
  }
  values_.Truncate(layout_ == Layout::kBytes ? child_length : length * width_);
  for (ColumnBuilder& child : children_) child.Truncate(child_length);
}

std::shared_ptr<arrow::Buffer> ColumnBuilder::FinishValidity() {
  if (nulls_.empty()) return nullptr;
  std::vector<std::uint8_t> bits = Bitmap(length_, true);
  for (const std::int32_t index : nulls_) arrow::bit_util::ClearBit(bits.data(), index);
  return arrow::Buffer::FromVector(std::move(bits));
}

std::shared_ptr<arrow::Buffer> ColumnBuilder::FinishValues() {
  if (type().kind != TypeKind::kBoolean) return values_.Finish();
  std::vector<std::uint8_t> bits = Bitmap(length_, false);
  for (std::int32_t i = 0; i < length_; ++i) {
    arrow::bit_util::SetBitTo(bits.data(), i, values_.At<bool>(i));
  }
  values_.Truncate(0);
  return arrow::Buffer::FromVector(std::move(bits));
}

std::shared_ptr<arrow::ArrayData> ColumnBuilder::Finish() {
  auto data = arrow::ArrayData::Make(arrow_type_, length_, {FinishValidity()}, std::ssize(nulls_));
  if (layout_ == Layout::kBytes || layout_ == Layout::kSequence) {
    data->buffers.push_back(offsets_.Finish());
    offsets_.Append<std::int32_t>(0);
  }
  if (children_.empty()) data->buffers.push_back(FinishValues());
  for (ColumnBuilder& child : children_) data->child_data.push_back(child.Finish());
  if (type().kind == TypeKind::kMap) {
    data->child_data = {arrow::ArrayData::Make(arrow_type_->field(0)->type(),
                                               data->child_data[0]->length, {nullptr},
                                               data->child_data, 0)};
  }
  length_ = 0;
  nulls_.clear();
  return data;
}

}  // namespace weir
