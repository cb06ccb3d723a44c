#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "weir/base/short_bytes.h"
#include "weir/columnar/growing_buffer.h"
#include "weir/model/type.h"

namespace weir {

/// Builds a column in the Arrow form of its field. Unlike Arrow's builders it makes no virtual
/// call, keeps no validity for values that are there, and can take values back.
class ColumnBuilder {
 public:
  /// The field must outlive the builder.
  explicit ColumnBuilder(const Field& field);

  [[nodiscard]] const Field& field() const { return *field_; }
  [[nodiscard]] const Type& type() const { return field_->type; }
  [[nodiscard]] std::int32_t length() const { return length_; }
  /// In the order of Type::children.
  [[nodiscard]] std::vector<ColumnBuilder>& children() { return children_; }

  /// `T` is as wide as the type's Arrow form; a boolean is a bool.
  template <typename T>
  void Append(T value) {
    values_.Append(value);
    ++length_;
  }

  void AppendBytes(std::string_view bytes) {
    CopyBytes(bytes, values_.Extend(bytes.size()));
    offsets_.Append(static_cast<std::int32_t>(values_.size()));
    ++length_;
  }

  /// After one value was appended to each child.
  void EndStruct() { ++length_; }

  /// After the elements, or the keys and values, were appended to the children.
  void EndSequence() {
    offsets_.Append(children_[0].length_);
    ++length_;
  }

  /// A required field gets a zero or an empty value, which its null parent hides.
  void AppendNull();

  /// The bytes of a string or binary value that was appended.
  [[nodiscard]] std::string_view BytesAt(std::int32_t index) const {
    return {values_.data() + offsets_.At<std::int32_t>(index),
            values_.data() + offsets_.At<std::int32_t>(index + 1)};
  }

  /// The memory that the values from `first` on take, with whatever was begun after them.
  [[nodiscard]] std::int64_t BytesFrom(std::int32_t first) const;
  /// The most that AppendNull() adds to that.
  [[nodiscard]] std::int64_t BytesOfNull() const;

  /// Keeps the first `length` values, and drops whatever was begun after them.
  void Truncate(std::int32_t length);

  /// Hands the column over, and starts an empty one.
  std::shared_ptr<arrow::ArrayData> Finish();

 private:
  enum class Layout : std::uint8_t { kFixed, kBytes, kStruct, kSequence };

  [[nodiscard]] std::shared_ptr<arrow::Buffer> FinishValidity();
  [[nodiscard]] std::shared_ptr<arrow::Buffer> FinishValues();

  const Field* field_;
  std::shared_ptr<arrow::DataType> arrow_type_;
  Layout layout_ = Layout::kFixed;
  std::size_t width_ = 0;
  std::int32_t length_ = 0;
  GrowingBuffer values_;
  GrowingBuffer offsets_;
  std::vector<std::int32_t> nulls_;
  std::vector<ColumnBuilder> children_;
};

}  // namespace weir
